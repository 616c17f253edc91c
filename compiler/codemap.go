package compiler

import (
	"bytes"
	"errors"
	"sync"

	"gocl/compiler/cpu/amd64"
	"gocl/target"
)

// mapOnDemand returns an image's Map.
func (k *Kernel) mapOnDemand(v target.Variant, code []byte) func() (*target.CodeMap, error) {
	return sync.OnceValues(func() (m *target.CodeMap, err error) {
		defer survive(&err)
		f, t, err := k.optimize(v)
		if err != nil {
			return nil, err
		}
		again, m, err := amd64.Map(f, t, v)
		if err != nil {
			return nil, err
		}
		if !bytes.Equal(again, code) {
			return nil, errors.New("compiling the kernel again gave other code")
		}
		m.Source, err = k.program.Source()
		return m, err
	})
}

// Source returns the files that the positions in the program's IR refer to.
func (p *Program) Source() (*target.Source, error) {
	m, err := p.module()
	if err != nil {
		return nil, err
	}
	return &target.Source{Files: m.Files}, nil
}
