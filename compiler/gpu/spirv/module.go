package spirv

import (
	"encoding/binary"
	"slices"

	"gocl/compiler/ir"
	"gocl/compiler/spirv/spv"
)

// section is a run of instructions.
type section []uint32

// maxOperands is as many words as an instruction's length can count.
const maxOperands = 0xffff - 1

func (s *section) add(op spv.Op, operands ...uint32) {
	*s = append(append(*s, uint32(len(operands)+1)<<16|uint32(op)), operands...)
}

func appendText(words []uint32, text string) []uint32 {
	padded := append([]byte(text), 0, 0, 0, 0)
	for ; len(padded) >= 4; padded = padded[4:] {
		words = append(words, binary.LittleEndian.Uint32(padded))
	}
	return words
}

func appendNumber(words []uint32, t ir.Type, bits uint64) []uint32 {
	if words = append(words, uint32(bits)); t.Bits() == 64 {
		words = append(words, uint32(bits>>32))
	}
	return words
}

// module holds what lies outside the function.
type module struct {
	minorVersion uint32
	bound        id
	capabilities []uint32
	extensions   []string
	standardSet  id

	annotations, globals, imports section
	// declared shares types and constants, by their words.
	declared map[string]id
	key      []byte
}

func newModule() *module {
	m := &module{minorVersion: 2, bound: 1, declared: map[string]id{}}
	m.standardSet = m.newID()
	m.require(spv.CapabilityAddresses, spv.CapabilityKernel, spv.CapabilityInt64)
	return m
}

func (m *module) newID() id {
	m.bound++
	return m.bound - 1
}

func (m *module) require(capabilities ...uint32) {
	for _, c := range capabilities {
		if !slices.Contains(m.capabilities, c) {
			m.capabilities = append(m.capabilities, c)
		}
	}
}

func (m *module) extend(name string) {
	if !slices.Contains(m.extensions, name) {
		m.extensions = append(m.extensions, name)
	}
}

func (m *module) decorate(target id, words ...uint32) {
	m.annotations.add(spv.OpDecorate, append([]uint32{target}, words...)...)
}

func (m *module) bytes(entry, body section) []byte {
	head := section{spv.Magic, 1<<16 | m.minorVersion<<8, 0, m.bound, 0}
	for _, c := range m.capabilities {
		head.add(spv.OpCapability, c)
	}
	for _, name := range m.extensions {
		head.add(spv.OpExtension, appendText(nil, name)...)
	}
	head.add(spv.OpExtInstImport, appendText([]uint32{m.standardSet}, "OpenCL.std")...)
	head.add(spv.OpMemoryModel, spv.AddressingModelPhysical64, spv.MemoryModelOpenCL)
	// Intel's compiler takes its rules from the source language.
	var source section
	source.add(spv.OpSource, spv.SourceLanguageOpenCL_C, 200_000)
	words := slices.Concat(head, entry, source, m.annotations, m.globals, m.imports, body)
	code := make([]byte, 0, 4*len(words))
	for _, word := range words {
		code = binary.LittleEndian.AppendUint32(code, word)
	}
	return code
}

// share returns the one declaration whose result comes between two lists of words.
func (m *module) share(op spv.Op, before, after []uint32) id {
	m.key = binary.LittleEndian.AppendUint16(m.key[:0], uint16(op))
	for _, words := range [...][]uint32{before, after} {
		for _, word := range words {
			m.key = binary.LittleEndian.AppendUint32(m.key, word)
		}
	}
	result := m.declared[string(m.key)]
	if result == 0 {
		result = m.newID()
		m.declared[string(m.key)] = result
		m.globals.add(op, slices.Concat(before, []id{result}, after)...)
	}
	return result
}

func (m *module) declare(op spv.Op, operands ...uint32) id { return m.share(op, nil, operands) }

func (m *module) declareValue(op spv.Op, t id, operands ...uint32) id {
	return m.share(op, []id{t}, operands)
}

// valueType takes anything but a pointer.
func (m *module) valueType(t ir.Type) id {
	if t.IsVector() {
		if t.Lanes > 4 {
			m.require(spv.CapabilityVector16)
		}
		return m.declare(spv.OpTypeVector, m.valueType(t.Elem()), uint32(t.Lanes))
	}
	switch t.Kind {
	case ir.KindBool:
		return m.declare(spv.OpTypeBool)
	case ir.KindI8:
		m.require(spv.CapabilityInt8)
	case ir.KindI16:
		m.require(spv.CapabilityInt16)
	case ir.KindF16:
		m.require(spv.CapabilityFloat16)
	case ir.KindF64:
		m.require(spv.CapabilityFloat64)
	}
	if t.IsFloat() {
		return m.declare(spv.OpTypeFloat, uint32(t.Bits()))
	}
	return m.declare(spv.OpTypeInt, uint32(t.Bits()), 0)
}

func storageClass(space ir.Space) uint32 {
	switch space {
	case ir.Private:
		return spv.StorageClassFunction
	case ir.Local:
		return spv.StorageClassWorkgroup
	case ir.Generic:
		return spv.StorageClassGeneric
	}
	return spv.StorageClassCrossWorkgroup
}

func (m *module) pointerType(space ir.Space, pointee id) id {
	if space == ir.Generic {
		m.require(spv.CapabilityGenericPointer)
	}
	return m.declare(spv.OpTypePointer, storageClass(space), pointee)
}

func (m *module) arrayType(elem id, count int64) id {
	return m.declare(spv.OpTypeArray, elem, m.constant(ir.I64, uint64(count)))
}

func (m *module) constant(t ir.Type, bits uint64) id {
	switch {
	case t.IsVector():
		return m.declareValue(spv.OpConstantComposite, m.valueType(t), slices.Repeat([]id{m.constant(t.Elem(), bits)}, int(t.Lanes))...)
	case t != ir.Bool:
		return m.declareValue(spv.OpConstant, m.valueType(t), appendNumber(nil, t, bits&t.Mask())...)
	case bits != 0:
		return m.declareValue(spv.OpConstantTrue, m.valueType(t))
	}
	return m.declareValue(spv.OpConstantFalse, m.valueType(t))
}

func (m *module) word(n uint32) id { return m.constant(ir.I32, uint64(n)) }
