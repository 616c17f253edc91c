// Package spirv reads SPIR-V modules for OpenCL into the compiler's IR.
//
// Parse checks a module's framing, and Module.Translate everything else. The
// translation leaves the typing of operands and dominance to the IR's verifier,
// and checks only what it relies on itself.
package spirv

import (
	"encoding/binary"
	"fmt"

	"gocl/compiler/spirv/spv"
)

// MaxBytes bounds a module.
const MaxBytes = 256 << 20

// Module is a parsed module. It never changes.
type Module struct {
	// Major and Minor are the module's version of SPIR-V.
	Major, Minor int

	// globals holds the instructions outside functions, in order.
	globals []instruction
	// functions holds each function's instructions, from OpFunction to just before its end.
	functions   [][]instruction
	decorations map[id][]decoration
}

type id = uint32

// instruction is an opcode and the words that follow it.
type instruction struct {
	op    spv.Op
	words []uint32
}

// refusal is the panic with which the package gives up on a module.
type refusal struct{ error }

func refuse(format string, args ...any) { panic(refusal{fmt.Errorf(format, args...)}) }

func catch(err *error) {
	switch cause := recover().(type) {
	case nil:
	case refusal:
		*err = cause.error
	default:
		panic(cause)
	}
}

func (in instruction) word(i int) uint32 {
	if i >= len(in.words) {
		refuse("%v has too few operands", in.op)
	}
	return in.words[i]
}

// from returns the instruction without its first n words.
func (in instruction) from(n int) instruction {
	if n > 0 {
		in.word(n - 1)
	}
	return instruction{in.op, in.words[n:]}
}

// text reads the string that starts at word i, and gives the index after it.
func (in instruction) text(i int) (text string, next int) {
	var b []byte
	for ; ; i++ {
		for word, n := in.word(i), 0; n < 4; word, n = word>>8, n+1 {
			if byte(word) == 0 {
				return string(b), i + 1
			}
			b = append(b, byte(word))
		}
	}
}

// literal reads a number of up to 64 bits that starts at word i.
func (in instruction) literal(i, bits int) uint64 {
	if bits > 32 {
		return uint64(in.word(i)) | uint64(in.word(i+1))<<32
	}
	return uint64(in.word(i))
}

// IsModule reports whether data starts as a module does.
func IsModule(data []byte) bool {
	return len(data) >= 4 && binary.LittleEndian.Uint32(data) == spv.Magic
}

// Parse reads a module, and keeps no reference to data.
func Parse(data []byte) (m *Module, err error) {
	defer catch(&err)
	const headerWords = 5
	switch {
	case !IsModule(data):
		refuse("the module does not start with SPIR-V's magic number")
	case len(data) > MaxBytes:
		refuse("the module is larger than %d MiB", MaxBytes>>20)
	case len(data)%4 != 0 || len(data) < 4*headerWords:
		refuse("the module is cut short")
	}
	words := make([]uint32, len(data)/4)
	for i := range words {
		words[i] = binary.LittleEndian.Uint32(data[4*i:])
	}
	parsed := &Module{Major: int(words[1] >> 16), Minor: int(words[1] & 0xffff >> 8), decorations: map[id][]decoration{}}
	if parsed.Major != 1 || parsed.Minor > 6 {
		refuse("SPIR-V %d.%d is not supported", parsed.Major, parsed.Minor)
	}
	parsed.group(split(words[headerWords:]))
	parsed.checkOutline(words[3])
	return parsed, nil
}

func split(words []uint32) []instruction {
	list := make([]instruction, 0, len(words)/4)
	for len(words) > 0 {
		op, count := spv.Op(words[0]), int(words[0]>>16)
		if count == 0 || count > len(words) {
			refuse("%v has a wrong length, or the module is cut short", op)
		}
		list, words = append(list, instruction{op, words[1:count:count]}), words[count:]
	}
	return list
}

// group sorts the instructions into functions, decorations and the rest.
func (m *Module) group(list []instruction) {
	start := -1 // of the open function
	for i, in := range list {
		switch {
		case in.op == spv.OpFunction && start < 0:
			start = i
		case in.op == spv.OpFunctionEnd && start >= 0:
			m.functions, start = append(m.functions, list[start:i]), -1
		case in.op == spv.OpFunction || in.op == spv.OpFunctionEnd:
			refuse("%v is out of place", in.op)
		case start < 0 && !m.decorate(in):
			m.globals = append(m.globals, in)
		}
	}
	if start >= 0 {
		refuse("the module ends inside a function")
	}
}

// checkOutline catches a module that was cut between instructions.
func (m *Module) checkOutline(bound uint32) {
	defined := make(map[id]bool, len(m.functions))
	for _, f := range m.functions {
		if f[0].word(1) >= bound {
			refuse("function %%%d is beyond the module's bound", f[0].word(1))
		}
		defined[f[0].word(1)] = true
	}
	hasModel := false
	for _, in := range m.globals {
		hasModel = hasModel || in.op == spv.OpMemoryModel
		if in.op == spv.OpEntryPoint && !defined[in.word(1)] {
			name, _ := in.text(2)
			refuse("the entry point '%s' has no function", name)
		}
	}
	if !hasModel {
		refuse("the module has no OpMemoryModel")
	}
}

// ConstantSize returns the size in bytes of the specialisation constant with a SpecId.
func (m *Module) ConstantSize(specID uint32) (size int, ok bool) {
	widths := map[id]int{}
	for _, in := range m.globals {
		if len(in.words) < 2 {
			continue
		}
		switch in.op {
		case spv.OpTypeInt, spv.OpTypeFloat:
			widths[in.words[0]] = int(in.words[1] / 8)
		case spv.OpSpecConstant, spv.OpSpecConstantTrue, spv.OpSpecConstantFalse:
			if d, ok := m.decoration(in.words[1], spv.DecorationSpecId); ok && len(d.words) > 0 && d.words[0] == specID {
				return max(widths[in.words[0]], 1), true
			}
		}
	}
	return 0, false
}
