package ir

// Rewrite rebuilds each block, in the order of Blocks, and sweeps. It calls edit for
// each value but the phis. That may append others, and returns a replacement, or
// the value itself, or nil if it has nothing to report. Rewrite tells whether any had.
func (f *Function) Rewrite(edit func(b *Builder, v *Value) *Value) (changed bool) {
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
			result := edit(b, v)
			if changed = changed || result != nil; result == nil || result == v {
				block.Append(v)
			} else {
				v.ReplaceWith(result)
			}
		}
	}
	f.Sweep()
	return changed
}

// Drop removes a value that has no replacement, and is Rewrite's result for that.
func Drop(v *Value) *Value {
	v.Remove()
	return v
}
