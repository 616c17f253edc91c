package simd

import (
	"gocl/compiler/ir"
	"gocl/compiler/opt"
)

// wordAlign suits both sizes of word that private memory is interleaved by.
const wordAlign = 8

// distrustAlignment leaves each private access only the alignment that its address shows.
// Kernels for CPUs read words from any place in an array of bytes. That is undefined, but
// works on the processor; in interleaved memory it would reach into another lane's word.
func distrustAlignment(kernel *ir.Function) {
	if len(kernel.Privates) == 0 {
		return
	}
	for _, variable := range kernel.Privates {
		variable.Align = max(variable.Align, wordAlign)
	}
	// lowBits has, by ID, the bits below wordAlign that the steps to a pointer may have set.
	lowBits, ranges := make([]int64, kernel.NumValues()), opt.Ranges(kernel)
	var pointers, accesses []*ir.Value
	for _, b := range kernel.Blocks {
		for v := range b.All {
			if accessesPrivate(v) {
				accesses = append(accesses, v)
			}
			if v.Type == ir.Pointer(ir.Private) && (v.Op == ir.OpAddress || v.Op == ir.OpPhi || v.Op == ir.OpSelect) {
				pointers, lowBits[v.ID] = append(pointers, v), stepBits(v, ranges)&(wordAlign-1)
			}
		}
	}
	for changed := true; changed; {
		changed = false
		for _, v := range pointers {
			for _, arg := range v.Args {
				changed, lowBits[v.ID] = changed || lowBits[arg.ID]&^lowBits[v.ID] != 0, lowBits[v.ID]|lowBits[arg.ID]
			}
		}
	}
	for _, v := range accesses {
		base, offset := ir.SplitOffset(v.Args[0])
		if set := lowBits[base.ID] | offset&(wordAlign-1); set != 0 {
			v.Align = min(v.Align, int32(set&-set))
		}
	}
}

// stepBits returns a number with as many trailing zeros as what a value adds to its pointer.
func stepBits(v *ir.Value, ranges *opt.RangeTable) int64 {
	if v.Op != ir.OpAddress || len(v.Args) == 1 {
		return v.Offset
	}
	return v.Offset | v.Scale<<ranges.Of(v.Args[1]).TrailingZeros()
}
