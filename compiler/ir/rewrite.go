package ir

// Rewrite rebuilds each block, in the order of Blocks, and sweeps. The function
// that it calls for each value but the phis may append others, and returns the
// value itself to keep it, a replacement, or nil to drop it.
func (f *Function) Rewrite(visit func(b *Builder, v *Value) *Value) {
	var values []*Value
	for _, block := range f.Blocks {
		b := At(block)
		values, block.Values = append(values[:0], block.Values...), block.Values[:0]
		for _, v := range values {
			if v.Op == OpInvalid {
				continue
			}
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
