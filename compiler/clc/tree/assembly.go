package tree

import "gocl/compiler/ir"

// Assembly is the content of an assembly statement.
type Assembly struct {
	Code *ir.Assembly
	// Memory chooses ir.OpMemoryAssembly.
	Volatile, Memory bool
	// Outputs are places, one for each of the code's.
	Outputs []*Expr
	Inputs  []Input
}

// Input is an operand that assembly reads.
type Input struct {
	// X is a value, or one of Assembly.Outputs, whose place is evaluated only once.
	X *Expr
	// Register is the type in which the code takes it.
	Register ir.Type
}
