package builtins

import (
	"errors"

	"gocl/compiler/ir"
	"gocl/target"
)

// Compiler turns a piece of the library into IR. It reads the source as the
// latest OpenCL C with half, double and Language.Library, rounds division
// correctly, and keeps every function that is not static.
type Compiler func(name, source string) (*ir.Module, error)

// Library supplies built-ins, and keeps those that it has compiled. It is safe
// for concurrent use.
type Library struct {
	compile Compiler
}

// NewLibrary returns a library that has compiled nothing yet.
func NewLibrary(compile Compiler) *Library { return &Library{compile: compile} }

// Define replaces every call of an ir.Builtin declaration, drops those
// declarations, and adds the internal functions and constants that this takes.
// A call's flags choose among the library's code: ir.Unsafe, ir.Finite, and
// those that a primitive's operations take.
func (l *Library) Define(m *ir.Module, t *target.Target) error {
	return errors.ErrUnsupported
}
