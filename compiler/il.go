package compiler

import (
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"slices"

	"gocl/compiler/cache"
	"gocl/compiler/options"
	"gocl/compiler/spirv"
	"gocl/target"
)

// IL is a SPIR-V module and the values given to its specialisation constants.
type IL struct {
	module    *spirv.Module
	digest    cache.Key
	constants map[uint32]uint64
}

// ParseIL checks that code is framed as a module is, and keeps no reference to it.
func ParseIL(code []byte) (il IL, err error) {
	defer survive(&err)
	module, err := spirv.Parse(code)
	return IL{module: module, digest: cache.KeyOf(code)}, err
}

// ErrNoSuchConstant says that a module has no specialisation constant with some id.
var ErrNoSuchConstant = errors.New("the module has no such specialisation constant")

// Specialize returns a copy with a value for a specialisation constant. The
// error is ErrNoSuchConstant, or says that the size is wrong.
func (il IL) Specialize(id uint32, value []byte) (IL, error) {
	size, ok := il.module.ConstantSize(id)
	if !ok {
		return il, ErrNoSuchConstant
	}
	if len(value) != size {
		return il, fmt.Errorf("specialisation constant %d has %d bytes, not %d", id, size, len(value))
	}
	var bits [8]byte
	copy(bits[:], value)
	constants := map[uint32]uint64{}
	maps.Copy(constants, il.constants)
	constants[id], il.constants = binary.LittleEndian.Uint64(bits[:]), constants
	return il, nil
}

func (il IL) contents() [][]byte {
	var constants []byte
	for _, id := range slices.Sorted(maps.Keys(il.constants)) {
		constants = fmt.Appendf(constants, "%d=%d ", id, il.constants[id])
	}
	return [][]byte{[]byte("SPIR-V"), il.digest[:], constants}
}

func (il IL) translate(kind Kind, o options.Options, t *target.Target) (unit, error) {
	m, err := il.module.Translate(spirv.Options{
		Constants: il.constants, Double: t.Double, Maths: o.Source.Maths(),
		UniformGroups: o.Source.UniformGroups, WholeProgram: kind == Executable,
	})
	if err != nil {
		return unit{}, fmt.Errorf("error: SPIR-V: %w", err)
	}
	return unit{module: m, repeatable: true}, nil
}
