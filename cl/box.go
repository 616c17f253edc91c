package cl

import (
	"cmp"
	"math"

	"gocl/hw"
)

// box is size[2] slices of size[1] rows of size[0] bytes.
type box struct {
	offset, rowPitch, slicePitch uint64
	size                         [3]uint64
}

func line(offset, size uint64) box { return box{offset, size, size, [3]uint64{size, 1, 1}} }

// packed returns a box with no gaps.
func packed(offset uint64, size [3]uint64) box {
	return box{offset, size[0], mulAdd(size[0], size[1], 0), size}
}

// span returns the bytes from the box's first to its last. Its end saturates.
func (b box) span() span {
	end := mulAdd(b.size[2]-1, b.slicePitch, mulAdd(b.size[1]-1, b.rowPitch, mulAdd(1, b.size[0], b.offset)))
	return span{b.offset, end}
}

func (b box) bytes() uint64 { return b.size[0] * b.size[1] * b.size[2] }

func (b box) contiguous() bool { return b.span().size() == b.bytes() }

// writing is the access that changes a box. The gaps in it must be current too, as they are marked so.
func (b box) writing() access {
	if b.contiguous() {
		return writes
	}
	return reads | writes
}

func (b box) shift(offset uint64) box {
	b.offset += offset
	return b
}

func (b box) row(i uint64) span {
	return spanOf(b.offset+i/b.size[1]*b.slicePitch+i%b.size[1]*b.rowPitch, b.size[0])
}

// overlaps walks the rows of both boxes, which lie in rising order.
func (b box) overlaps(other box) bool {
	if !b.span().overlaps(other.span()) {
		return false
	}
	for i, j := uint64(0), uint64(0); i < b.size[1]*b.size[2] && j < other.size[1]*other.size[2]; {
		switch mine, theirs := b.row(i), other.row(j); {
		case mine.overlaps(theirs):
			return true
		case mine.start < theirs.start:
			i++
		default:
			j++
		}
	}
	return false
}

func linear(dst, src hw.Side, size uint64) hw.Copy {
	return hw.Copy{Dst: dst, Src: src, Size: [3]uint64{size, 1, 1}}
}

// between returns a copy between boxes of one size, whose offsets count from the two sides.
func between(to box, dst hw.Side, from box, src hw.Side) hw.Copy {
	dst.Address += hw.Address(to.offset)
	src.Address += hw.Address(from.offset)
	if to.contiguous() && from.contiguous() {
		return linear(dst, src, to.bytes())
	}
	dst.RowPitch, dst.SlicePitch = to.rowPitch, to.slicePitch
	src.RowPitch, src.SlicePitch = from.rowPitch, from.slicePitch
	return hw.Copy{Dst: dst, Src: src, Size: to.size}
}

// Rect is one side of a rectangular copy. Origin counts bytes, rows and slices. A zero pitch means no gaps.
type Rect struct {
	Origin               [3]uint64
	RowPitch, SlicePitch uint64
}

// box checks the side called name.
func (r Rect) box(name string, region [3]uint64) (box, error) {
	if err := checkRegion(region); err != nil {
		return box{}, err
	}
	b := box{size: region, rowPitch: cmp.Or(r.RowPitch, region[0])}
	slice := mulAdd(region[1], b.rowPitch, 0)
	b.slicePitch = cmp.Or(r.SlicePitch, slice)
	b.offset = mulAdd(r.Origin[2], b.slicePitch, mulAdd(r.Origin[1], b.rowPitch, r.Origin[0]))
	switch {
	case b.rowPitch < region[0]:
		return b, Errorf(InvalidValue, "%s_row_pitch %d is less than region[0], %d", name, b.rowPitch, region[0])
	case b.slicePitch < slice || b.slicePitch%b.rowPitch != 0:
		return b, Errorf(InvalidValue, "%s_slice_pitch %d is not region[1] or more whole rows", name, b.slicePitch)
	case b.span().end == math.MaxUint64:
		return b, Errorf(InvalidValue, "the region at %s_origin passes the end of the address space", name)
	}
	return b, nil
}

func checkRegion(region [3]uint64) error {
	if region[0] == 0 || region[1] == 0 || region[2] == 0 {
		return Errorf(InvalidValue, "region %d has a zero", region)
	}
	return nil
}
