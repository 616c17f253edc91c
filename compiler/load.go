package compiler

import (
	"bytes"
	"errors"
	"fmt"

	"gocl/compiler/binary"
	"gocl/compiler/options"
	"gocl/compiler/spirv"
	"gocl/target"
)

// Load reads a program binary for a target: gocl's own, one of Intel's, or bare
// SPIR-V. It keeps no reference to data. An executable needs no further step.
// The error says why the binary is invalid.
func Load(data []byte, t *target.Target) (p *Program, err error) {
	defer survive(&err)
	switch {
	case spirv.IsModule(data):
		return loadSPIRV(data, t)
	case binary.IsIntel(data):
		return loadIntel(bytes.Clone(data), t)
	}
	c, err := binary.Decode(bytes.Clone(data))
	if err != nil {
		return nil, err
	}
	var failures []error
	for _, build := range preferring(t.Family, c.Builds) {
		if p, err = loadBuild(c.Kind, build, t); err == nil {
			return p, nil
		}
		failures = append(failures, fmt.Errorf("the program for %s cannot serve %s: %w", build.Family, t.Family, err))
	}
	return nil, errors.Join(failures...)
}

// preferring puts a family's own builds first.
func preferring(family string, builds []binary.Build) []binary.Build {
	var own, others []binary.Build
	for _, b := range builds {
		if b.Family == family {
			own = append(own, b)
		} else {
			others = append(others, b)
		}
	}
	return append(own, others...)
}

func loadBuild(kind Kind, b binary.Build, t *target.Target) (*Program, error) {
	if b.Family == t.Family && b.Compiler == IdentityFor(t) {
		return restore(kind, b, t)
	}
	object := encodedProgram(kind, b.Portable, t)
	if kind == Executable {
		return Link([]*Program{object}, options.Options{}, t)
	}
	_, err := object.module()
	return object, err
}
