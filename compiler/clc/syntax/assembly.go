package syntax

import "gocl/compiler/clc/source"

// Assembly is the content of an assembly statement.
type Assembly struct {
	Template        string
	Volatile        bool
	Outputs, Inputs []Operand
	Clobbers        []string
}

// Operand is [Name] "Constraint" (X), where the name may be left out.
type Operand struct {
	Name, Constraint string
	Pos              source.Pos
	X                *Expr
}
