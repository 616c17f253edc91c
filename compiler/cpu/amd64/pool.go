package amd64

import (
	"encoding/binary"

	"gocl/compiler/cpu/amd64/x86"
	"gocl/compiler/ir"
)

// constant returns one part of a constant of any type.
func (l *lowering) constant(t ir.Type, bits uint64) virtual {
	switch class := l.classOf(t); {
	case class == general:
		return l.Pooled(general, binary.LittleEndian.AppendUint64(nil, bits))
	case class == predicate:
		return l.Pooled(predicate, binary.LittleEndian.AppendUint16(nil, uint16(-bits)))
	case t.Kind == ir.KindBool:
		bits = -bits
	}
	return l.filled(laneBytes(t), bits)
}

// filled returns the vector with the same bits in each lane of a size.
func (l *lowering) filled(size int, bits uint64) virtual {
	return l.table(size, func(int) uint64 { return bits })
}

// table returns a vector of lanes of a size.
func (l *lowering) table(size int, lane func(i int) uint64) virtual {
	var bytes [64 + 8]byte
	for i := range l.bytes / size {
		binary.LittleEndian.PutUint64(bytes[i*size:], lane(i))
	}
	return l.Pooled(vector, bytes[:l.bytes])
}

func (l *lowering) iota(v *ir.Value) parts {
	size := laneBytes(v.Type)
	return l.EachPart(l.partCount(v.Type), func(part int) virtual {
		return l.table(size, func(i int) uint64 { return uint64(int64(part*l.bytes/size+i)*v.Scale) & v.Type.Mask() })
	})
}

// datum is a piece of the pool that the code refers to.
type datum struct {
	label       x86.Label
	bytes       []byte
	size, align int
}

// dataLabel returns the label of a constant register or variable, and queues its bytes once.
func (e *emitter) dataLabel(key any, describe func() datum) x86.Label {
	label := e.dataLabels[key]
	if label == 0 {
		d := describe()
		label = e.NewLabel()
		d.label, e.dataLabels[key] = label, label
		e.data = append(e.data, d)
	}
	return label
}

func (e *emitter) constantAt(v virtual) x86.Operand {
	c := e.ContentOf(v)
	return x86.AtLabel(e.dataLabel(c, func() datum { return datum{bytes: []byte(c.Bytes), size: len(c.Bytes), align: len(c.Bytes)} }))
}

func (e *emitter) variableAt(v *ir.Variable) x86.Operand {
	return x86.AtLabel(e.dataLabel(v, func() datum {
		return datum{bytes: v.Data, size: int(v.Layout.Size), align: int(v.Align)}
	}))
}

func (e *emitter) writeData() {
	const cacheLine = 64
	e.Align(cacheLine)
	for _, d := range e.data {
		e.Align(d.align)
		e.Bind(d.label)
		e.Data(d.bytes...)
		e.Data(make([]byte, d.size-len(d.bytes))...)
	}
}
