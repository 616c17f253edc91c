package ir

// Rewrite rebuilds each block. The function that it calls for each value may
// append others, and returns the value itself to keep it, a replacement, or nil
// to drop it.
func (f *Function) Rewrite(visit func(b *Builder, v *Value) *Value) {
	for _, block := range f.Blocks {
		b, values := At(block), block.Values
		block.Values = make([]*Value, 0, len(values))
		for _, v := range values {
			v.UpdateArgs()
			b.Pos = v.Pos
			switch result := visit(b, v); result {
			case v:
				block.Append(v)
			case nil:
			default:
				v.ReplaceWith(result)
			}
		}
	}
	f.Sweep()
}
