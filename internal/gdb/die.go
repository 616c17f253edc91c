package gdb

import "encoding/binary"

// The tags of DWARF 4 that are used.
const (
	tagArray, tagParameter, tagBlock, tagMember, tagPointer = 0x01, 0x05, 0x0b, 0x0d, 0x0f
	tagUnit, tagStructure, tagTypedef, tagUnion, tagInlined = 0x11, 0x13, 0x16, 0x17, 0x1d
	tagSubrange, tagBase, tagFunction, tagVariable          = 0x21, 0x24, 0x2e, 0x34
)

// Its attributes.
const (
	atLocation, atName, atSize, atLines, atLow, atHigh, atLanguage = 0x02, 0x03, 0x0b, 0x10, 0x11, 0x12, 0x13
	atProducer, atCount, atMemberOffset, atFile, atLine            = 0x25, 0x37, 0x38, 0x3a, 0x3b
	atInline, atOrigin                                             = 0x20, 0x31
	atEncoding, atType, atRanges, atCallFile, atCallLine           = 0x3e, 0x49, 0x55, 0x58, 0x59
)

// A die is an entry of debugging information.
type die struct {
	tag        uint64
	attributes []attribute
	children   []*die
	offset     int
}

// An attribute's form follows from its value's type: int, string, *die, or one of the three below.
type attribute struct {
	name  uint64
	value any
}

type (
	codeAddress   uint64
	sectionOffset uint32
	expression    buffer
)

func (d *die) add(tag uint64, attributes ...attribute) *die {
	child := &die{tag: tag, attributes: attributes}
	d.children = append(d.children, child)
	return child
}

// dieWriter writes a unit, and an abbreviation for each shape of entry in it.
type dieWriter struct {
	info, abbreviations buffer
	codes               map[string]uint64
	references          map[int]*die
}

func writeUnit(root *die) (info, abbreviations buffer) {
	const version, addressBytes = 4, 8
	w := dieWriter{codes: map[string]uint64{}, references: map[int]*die{}}
	w.info.sized(func() {
		w.info.u16(version)
		w.info.u32(0)
		w.info.u8(addressBytes)
		w.write(root)
	})
	for at, d := range w.references {
		binary.LittleEndian.PutUint32(w.info[at:], uint32(d.offset))
	}
	return w.info, append(w.abbreviations, 0)
}

func (w *dieWriter) write(d *die) {
	var shape, values buffer
	shape.uleb(d.tag)
	shape.u8(byte(min(len(d.children), 1)))
	references := map[int]*die{}
	for _, a := range d.attributes {
		if target, ok := a.value.(*die); ok {
			references[len(values)] = target
		}
		shape.uleb(a.name)
		shape.u8(values.value(a.value))
	}
	if w.codes[string(shape)] == 0 {
		w.codes[string(shape)] = uint64(len(w.codes) + 1)
		w.abbreviations.uleb(uint64(len(w.codes)))
		w.abbreviations.u8(append(shape, 0, 0)...)
	}
	d.offset = len(w.info)
	w.info.uleb(w.codes[string(shape)])
	for at, target := range references {
		w.references[len(w.info)+at] = target
	}
	w.info.u8(values...)
	for _, child := range d.children {
		w.write(child)
	}
	if d.children != nil {
		w.info.u8(0)
	}
}

// value returns the form that it has written.
func (b *buffer) value(value any) byte {
	const address, text, unsigned, reference, offset, location = 0x01, 0x08, 0x0f, 0x13, 0x17, 0x18
	switch v := value.(type) {
	case int:
		b.uleb(uint64(v))
		return unsigned
	case string:
		b.text(v)
		return text
	case codeAddress:
		b.u64(uint64(v))
		return address
	case sectionOffset:
		b.u32(uint32(v))
		return offset
	case expression:
		b.uleb(uint64(len(v)))
		b.u8(v...)
		return location
	}
	b.u32(0)
	return reference
}
