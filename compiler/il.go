package compiler

import (
	"errors"

	"gocl/target"
)

// IL is a SPIR-V module and the values given to its specialisation constants.
type IL struct{ code []byte }

// ParseIL checks that code is a well-formed module, and keeps it.
func ParseIL(code []byte) (IL, error) { return IL{code}, errors.ErrUnsupported }

// Specialize returns a copy with a value for a specialisation constant. The
// error is ErrNoSuchConstant, or says that the size is wrong.
func (il IL) Specialize(id uint32, value []byte) (IL, error) { return il, errors.ErrUnsupported }

// ErrNoSuchConstant says that a module has no specialisation constant with some id.
var ErrNoSuchConstant = errors.New("the module has no such specialisation constant")

func (il IL) contents() [][]byte { return [][]byte{il.code} }

func (il IL) translate(Kind, Options, *target.Target) (unit, error) {
	return unit{}, errors.ErrUnsupported
}
