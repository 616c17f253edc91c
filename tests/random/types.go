package random

import (
	"fmt"
	"math/rand/v2"
)

type kind uint8

const (
	signed kind = iota
	unsigned
	floating
)

// typ is an OpenCL C scalar or vector type.
type typ struct {
	kind        kind
	bits, lanes int
}

var (
	intType   = typ{signed, 32, 1}
	uintType  = typ{unsigned, 32, 1}
	ulongType = typ{unsigned, 64, 1}
)

func (t typ) String() string {
	name := map[int]string{8: "char", 16: "short", 32: "int", 64: "long"}[t.bits]
	switch t.kind {
	case unsigned:
		name = "u" + name
	case floating:
		name = map[int]string{32: "float", 64: "double"}[t.bits]
	}
	if t.lanes > 1 {
		name += fmt.Sprint(t.lanes)
	}
	return name
}

func (t typ) as(k kind) typ { return typ{k, t.bits, t.lanes} }

func (t typ) by(lanes int) typ { return typ{t.kind, t.bits, lanes} }

// size gives three lanes the room of four.
func (t typ) size() int {
	if t.lanes == 3 {
		t.lanes = 4
	}
	return t.bits / 8 * t.lanes
}

// dice makes every choice. PCG and these few methods give the same numbers in every release of Go.
type dice struct{ *rand.PCG }

func (d dice) below(n int) int { return int(d.Uint64() % uint64(n)) }

func (d dice) between(low, high int) int { return low + d.below(high-low+1) }

func (d dice) oneIn(n int) bool { return d.below(n) == 0 }

func pick[T any](d dice, choices ...T) T { return choices[d.below(len(choices))] }

// bits returns a number that is often at some boundary.
func (d dice) bits() uint64 {
	power := uint64(1) << pick(d, 1, 2, 3, 4, 5, 7, 8, 15, 16, 24, 31, 32, 63)
	return pick(d, d.Uint64(), d.Uint64(), d.Uint64()%10, d.Uint64()%300, -(d.Uint64() % 4), power, power-1, -power)
}

func (d dice) integerType(lanes int) typ {
	return typ{pick(d, signed, unsigned), pick(d, 8, 16, 32, 32, 32, 64), lanes}
}

func (d dice) vectorLanes() int { return pick(d, 2, 2, 3, 4, 4, 4, 4, 8, 16) }
