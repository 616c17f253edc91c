// Package opt is the optimiser.
package opt

import (
	"errors"

	"gocl/compiler/ir"
	"gocl/target"
)

// Config is what Specialize needs to know beside the kernel.
type Config struct {
	Target  *target.Target
	Variant target.Variant
	// Segment gives the offset of each variable that lies in the program's target.Segment.
	Segment map[*ir.Variable]int64
	// Verify checks the IR after every pass.
	Verify bool
}

// Specialize turns a kernel of a linked module into one function for a back end.
func Specialize(_ *ir.Function, _ Config) (*ir.Function, error) { return nil, errors.New("pending") }

// Promote turns private variables into values.
func Promote(*ir.Function) bool { panic("pending") }

// Simplify folds constants and applies algebra.
func Simplify(*ir.Function) bool { panic("pending") }

// SimplifyCFG removes needless blocks and edges.
func SimplifyCFG(*ir.Function) bool { panic("pending") }

// NumberValues merges equal pure values.
func NumberValues(*ir.Function) bool { panic("pending") }

// HoistInvariants moves pure values out of loops.
func HoistInvariants(*ir.Function) bool { panic("pending") }

// RemoveDead removes unused values.
func RemoveDead(*ir.Function) bool { panic("pending") }

// MakeReducible gives every cycle one entry.
func MakeReducible(*ir.Function) bool { panic("pending") }

// LowerSwitches turns switches into branches.
func LowerSwitches(*ir.Function) bool { panic("pending") }

// CanonicalizeLoops gives each loop a preheader, one latch and exit blocks of its own.
func CanonicalizeLoops(*ir.Function) bool { panic("pending") }

// CloseLoops routes each value that is used outside its loop through a phi in an exit block.
func CloseLoops(*ir.Function) bool { panic("pending") }

// PromoteHalf computes F16 through F32.
func PromoteHalf(*ir.Function) bool { panic("pending") }

// Range is what is known of every lane of an integer.
type Range struct {
	Min, Max   int64  // read as signed
	UMin, UMax uint64 // read as unsigned
	// Zeros and Ones are the bits that are known.
	Zeros, Ones uint64
}

// RangeTable holds the Range of each value.
type RangeTable struct{}

// Ranges analyses a function.
func Ranges(*ir.Function) *RangeTable { panic("pending") }

// Of returns what holds wherever the value is available.
func (*RangeTable) Of(*ir.Value) Range { panic("pending") }

// At returns what holds in a block, given the branches that lead there.
func (*RangeTable) At(*ir.Value, *ir.Block) Range { panic("pending") }
