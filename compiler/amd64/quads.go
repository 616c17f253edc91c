package amd64

import "gocl/compiler/amd64/x86"

// A quad is a record of four words. A gang holds quads as four registers of
// words for each part, so loading and storing them is a transposition.

const quadBytes = 16

func (a access) fillsRegisters() bool {
	return a.indices == nil && a.mask == nil && a.scale == quadBytes
}

func (l *lowering) gatherQuads(a access) (words parts) {
	if a.size = quadBytes; !l.avx512 || !a.fillsRegisters() {
		return l.transposed(l.gatherByLane(a))
	}
	for p := range l.partCount(a.typ) {
		records := l.eachPart(4, func(i int) virtual {
			at := a.base.plus((4*p + i) * l.bytes)
			return l.pure(vector, func(e *emitter, d []x86.Reg, u []x86.Operand) { e.move(vector, d[0], e.at(at, u)) }, at.uses()...)
		})
		// Each register gets two of the words of eight records.
		sorted := l.shuffleRound(records, neighbours, func(j, half int) int { return 4*(j%8) + 2*half + j/8 })
		words = append(words, l.shuffleRound(sorted, alternates, sameHalves)...)
	}
	return words
}

func (l *lowering) scatterQuads(a access, words parts) {
	if a.size = quadBytes; !a.fillsRegisters() {
		l.scatterByLane(a, l.transposed(words))
		return
	}
	for at := a.base; len(words) > 0; words = words[4:] {
		for _, records := range l.inMemoryOrder(words[:4]) {
			to := at
			l.effect(func(e *emitter, _ []x86.Reg, u []x86.Operand) {
				e.storeVector(e.bytes, e.at(to, u), u[0].Base, to.streams)
			},
				to.uses(inRegister(records))...)
			at = at.plus(l.bytes)
		}
	}
}

// inMemoryOrder turns one part's words into registers of consecutive records.
func (l *lowering) inMemoryOrder(words parts) parts {
	if l.avx512 {
		sorted := l.shuffleRound(words, neighbours, sameHalves)
		return l.shuffleRound(sorted, alternates, func(j, half int) int { return 4*half + j/4 + 8*(j%4) })
	}
	const highHalves = 0x31
	r := l.transposed(words)
	return parts{
		l.joined(r[0], r[1]), l.joined(r[2], r[3]),
		l.binaryWith(x86.VPERM2F128, r[0], r[1], highHalves), l.binaryWith(x86.VPERM2F128, r[2], r[3], highHalves),
	}
}

// The ways to pair four registers.
var neighbours, alternates = [2][2]int{{0, 1}, {2, 3}}, [2][2]int{{0, 2}, {1, 3}}

func sameHalves(j, half int) int { return 8*half + j%8 + 16*(j/8) }

// shuffleRound makes two AVX-512 registers from each pair.
func (l *lowering) shuffleRound(in parts, pairs [2][2]int, lane func(j, half int) int) parts {
	return l.eachPart(4, func(i int) virtual {
		return l.permuted(in[pairs[i/2][0]], in[pairs[i/2][1]], func(j int) int { return lane(j, i%2) })
	})
}

// transposed turns each four registers of records into four of words, or back.
// Register j has the records of the lanes j, j+4 and so on.
func (l *lowering) transposed(in parts) (out parts) {
	for ; len(in) > 0; in = in[4:] {
		for _, unpack := range [...]*x86.VecOp{x86.VUNPCKLPS, x86.VUNPCKHPS} {
			first, second := l.binary(unpack, in[0], in[1]), l.binary(unpack, in[2], in[3])
			out = append(out, l.binary(x86.VUNPCKLPD, first, second), l.binary(x86.VUNPCKHPD, first, second))
		}
	}
	return out
}
