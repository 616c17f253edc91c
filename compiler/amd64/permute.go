package amd64

import (
	"math/bits"

	"gocl/compiler/amd64/x86"
	"gocl/compiler/ir"
)

// permute serves sub-groups of several registers too: it permutes each of them,
// and lets the higher bits of a lane's number choose among the results.
func (l *lowering) permute(v *ir.Value) parts {
	sources, lanes := l.partsOf(v.Args[0]), l.partsOf(v.Args[1])
	return l.eachPart(len(lanes), func(i int) virtual {
		choices := l.eachPart(len(sources), func(j int) virtual { return l.binary(x86.VPERMD, lanes[i], sources[j]) })
		for bit := bits.TrailingZeros(uint(l.lanes())); len(choices) > 1; bit++ {
			odd := l.shift(ir.OpShrS, ir.I32, l.shift(ir.OpShl, ir.I32, lanes[i], uint8(31-bit)), 31)
			choices = l.eachPart(len(choices)/2, func(j int) virtual {
				difference := l.logic(ir.OpXor, choices[2*j], choices[2*j+1])
				return l.logic(ir.OpXor, choices[2*j], l.logic(ir.OpAnd, difference, odd))
			})
		}
		return choices[0]
	})
}
