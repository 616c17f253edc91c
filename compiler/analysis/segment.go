package analysis

import (
	"encoding/binary"
	"fmt"
	"slices"

	"gocl/compiler/ir"
	"gocl/target"
)

// maxEmbeddedBytes bounds a constant that is copied into the code of each
// kernel and variant that uses it.
const maxEmbeddedBytes = 64 << 10

// maxSegmentBytes is stated in docs/limits.md.
const maxSegmentBytes = 1 << 30

// LayOutSegment places the variables that need one address in all kernels: the
// global ones, and the constants that hold pointers, are pointed to, or are large.
func LayOutSegment(m *ir.Module) (*target.Segment, map[*ir.Variable]int64, error) {
	variables := sharedVariables(m)
	if len(variables) == 0 {
		return nil, nil, nil
	}
	l := LayOut(variables, OwnAlign)
	s, offsets := &target.Segment{Size: int(l.Size), Align: int(max(l.Align, 8))}, l.Offsets
	for _, v := range variables {
		if max(OwnAlign(v), offsets[v]+v.Layout.Size) > maxSegmentBytes {
			return nil, nil, fmt.Errorf("with '%s', the program's variables need more than %d bytes", v.Name, maxSegmentBytes)
		}
		s.Variables = append(s.Variables, target.Variable{
			Name: v.Name, Offset: int(offsets[v]), Size: int(v.Layout.Size), Constant: v.Space == ir.Constant,
		})
	}
	for _, v := range variables {
		initialize(s, offsets[v], v.Data)
		for _, r := range v.Pointers {
			initialize(s, offsets[v]+r.Offset, binary.LittleEndian.AppendUint64(nil, uint64(offsets[r.Target]+r.Addend)))
			s.Pointers = append(s.Pointers, int(offsets[v]+r.Offset))
		}
	}
	return s, offsets, nil
}

// sharedVariables puts those that start as zeros last, where they need no Data.
func sharedVariables(m *ir.Module) []*ir.Variable {
	pointedTo := map[*ir.Variable]bool{}
	for _, v := range m.Variables {
		for _, r := range v.Pointers {
			pointedTo[r.Target] = true
		}
	}
	var initialized, zeroed []*ir.Variable
	for _, v := range m.Variables {
		switch {
		case v.Space == ir.Local:
		case v.Space == ir.Constant && len(v.Pointers) == 0 && !pointedTo[v] && v.Layout.Size <= maxEmbeddedBytes:
		case len(v.Data) > 0 || len(v.Pointers) > 0:
			initialized = append(initialized, v)
		default:
			zeroed = append(zeroed, v)
		}
	}
	return slices.Concat(initialized, zeroed)
}

func initialize(s *target.Segment, offset int64, data []byte) {
	if len(data) == 0 {
		return
	}
	s.Data = append(s.Data, make([]byte, max(int(offset)+len(data)-len(s.Data), 0))...)
	copy(s.Data[offset:], data)
}
