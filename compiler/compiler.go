// Package compiler turns OpenCL C, SPIR-V and program binaries into programs.
//
// Building a program runs only the front end and the linker, which find every
// error of the user's. Native code is made when a kernel first needs it, for
// each target.Variant. No call panics, and all are safe for concurrent use.
package compiler

import (
	"errors"

	"gocl/target"
)

// Input is what a program is made from: a Source or an IL.
type Input interface{ isInput() }

// Source is OpenCL C.
type Source struct {
	// Name stands for the text in the log; it may be empty.
	Name string
	Text []byte
	// Headers holds clCompileProgram's embedded headers.
	Headers map[string][]byte
}

func (Source) isInput() {}

// IL is a SPIR-V module and the values given to its specialisation constants.
type IL struct{ code []byte }

func (IL) isInput() {}

// ParseIL checks that code is a well-formed module, and keeps it.
func ParseIL(code []byte) (IL, error) { return IL{code}, errPending }

// Specialize returns a copy with a value for a specialisation constant. The
// error is ErrNoSuchConstant, or says that the size is wrong.
func (il IL) Specialize(id uint32, value []byte) (IL, error) { return il, errPending }

// ErrNoSuchConstant says that a module has no specialisation constant with some id.
var ErrNoSuchConstant = errors.New("the module has no such specialisation constant")

var errPending = errors.New("the compiler is incomplete")

// Kind says how far a program has come.
type Kind uint8

// The kinds of program.
const (
	Object Kind = iota + 1
	Library
	Executable
)

// Program is an object, a library or an executable for one target. It never changes.
type Program struct {
	Kind Kind
	// Log holds the warnings.
	Log string
	// Kernels and Segment are set in an executable; Segment is nil if it has no such variables.
	Kernels []*Kernel
	Segment *target.Segment
}

// Kernel is a kernel of an executable.
type Kernel struct{ *target.Kernel }

// Image returns native code for a variant, the same each time.
func (k *Kernel) Image(v target.Variant) (*target.Image, error) { return nil, errPending }

// Binary returns the program in gocl's container, the same bytes each time.
func (p *Program) Binary() []byte { return nil }

// Build makes an executable. The text of its error is the build log, as it is
// for Compile and Link.
func Build(in Input, o Options, t *target.Target) (*Program, error) { return nil, errPending }

// Compile makes an object.
func Compile(in Input, o Options, t *target.Target) (*Program, error) { return nil, errPending }

// Link joins objects and libraries into an executable, or a library if the
// options ask for one. It also serves to build a loaded object or library.
func Link(inputs []*Program, o Options, t *target.Target) (*Program, error) { return nil, errPending }

// Load reads a program binary for a target, and keeps no reference to it. An
// executable needs no further step. The error says why the binary is invalid.
func Load(binary []byte, t *target.Target) (*Program, error) { return nil, errPending }
