package spirv_test

import (
	"bytes"
	"encoding/binary"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"gocl/compiler"
	"gocl/compiler/options"
	"gocl/internal/oracle"
	"gocl/target"
)

func seeds(f *testing.F) (modules [][]byte) {
	for _, name := range slices.Sorted(maps.Keys(meanings)) {
		modules = append(modules, oracle.Assemble(f, meanings[name].String()))
	}
	for _, path := range []string{"testdata/builtins.cl", "../../tests/bench/kernels/image_sharpen.cl"} {
		source, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		modules = append(modules, oracle.Clang(f, string(source), "-cl-std=CL2.0", "-O1"))
	}
	return modules
}

// expectNoFault allows a module to be refused, but only when it is built.
func expectNoFault(t *testing.T, code []byte) {
	il, err := compiler.ParseIL(code)
	var p *compiler.Program
	if err == nil {
		p, err = compiler.Build(il, options.Options{}, target.X86(target.AVX2))
	}
	if err != nil {
		if strings.Contains(err.Error(), "fault in gocl") {
			t.Fatal(err)
		}
		return
	}
	if len(code) > 4096 { // generating code would take most of the time
		return
	}
	for _, k := range p.Kernels {
		if _, err := k.Image(target.Variant{}); err != nil {
			t.Fatal(err)
		}
	}
}

func FuzzBytes(f *testing.F) {
	for _, module := range seeds(f) {
		f.Add(module)
	}
	f.Fuzz(expectNoFault)
}

// FuzzOperands changes opcodes and ids but no length, and so gets past the framing.
func FuzzOperands(f *testing.F) {
	modules := seeds(f)
	for i := range modules {
		f.Add(uint8(i), uint16(40), uint16(9), uint16(0), uint16(0), uint16(0), uint16(0))
	}
	f.Fuzz(func(t *testing.T, which uint8, at1, to1, at2, to2, at3, to3 uint16) {
		code := bytes.Clone(modules[int(which)%len(modules)])
		for _, edit := range [][2]uint16{{at1, to1}, {at2, to2}, {at3, to3}} {
			// The fuzzer takes small steps, which this spreads over the module.
			if word := int(edit[0]) * 7919 % (len(code) / 4); word > 0 {
				binary.LittleEndian.PutUint16(code[4*word:], edit[1]%512)
			}
		}
		expectNoFault(t, code)
	})
}
