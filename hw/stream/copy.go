package stream

import (
	"math"

	"gocl/hw"
)

// Rows is a copy of Count rows of Width bytes. With several rows, each pitch
// is at least Width and fits an int32.
type Rows struct {
	Dst, Src           hw.Address
	DstPitch, SrcPitch uint64
	Width, Count       uint64
}

func span(dst, src hw.Address, size uint64) Rows { return Rows{dst, src, size, size, size, 1} }

// part returns count rows from first on.
func (r Rows) part(first, count uint64) Rows {
	r.Dst += hw.Address(first * r.DstPitch)
	r.Src += hw.Address(first * r.SrcPitch)
	r.Count = count
	return r
}

// step is one dimension of a copy, above its rows' bytes.
type step struct{ count, dstPitch, srcPitch uint64 }

// appendPlanes expresses a copy as few Rows as it can.
func appendPlanes(planes []Rows, c *hw.Copy) []Rows {
	width := c.Size[0]
	inner := step{c.Size[1], c.Dst.RowPitch, c.Src.RowPitch}
	outer := step{c.Size[2], c.Dst.SlicePitch, c.Src.SlicePitch}
	if width == 0 || inner.count == 0 || outer.count == 0 {
		return planes
	}
	for range 2 {
		if inner.count == 1 || inner.dstPitch == width && inner.srcPitch == width {
			width, inner, outer = width*inner.count, outer, step{count: 1}
		}
	}
	if outer.dstPitch == inner.count*inner.dstPitch && outer.srcPitch == inner.count*inner.srcPitch {
		inner.count, outer.count = inner.count*outer.count, 1
	}
	pitchesFit := min(inner.dstPitch, inner.srcPitch) >= width && max(inner.dstPitch, inner.srcPitch) <= math.MaxInt32
	for i := range outer.count {
		plane := Rows{
			c.Dst.Address + hw.Address(i*outer.dstPitch), c.Src.Address + hw.Address(i*outer.srcPitch),
			inner.dstPitch, inner.srcPitch, width, inner.count,
		}
		if pitchesFit {
			planes = append(planes, plane)
			continue
		}
		for row := range plane.Count {
			one := plane.part(row, 1)
			planes = append(planes, span(one.Dst, one.Src, width))
		}
	}
	return planes
}

// pageable reports whether the device cannot reach a side. Programs pass mapped
// buffers as host pointers just to get direct transfers.
func (d *device) pageable(s hw.Side) bool {
	if !s.Host {
		return false
	}
	_, ours := d.Lookup(s.Address)
	return !ours
}

// inlineBytes is the size up to which the vendors' libraries, which send small
// sources within the command, match staging.
const inlineBytes = 64 << 10

// Copy is done with pageable memory when it returns. So no unfinished command
// writes such memory, and a source may be read ahead of its turn.
func (q *queue) Copy(c *hw.Copy) error {
	planes := appendPlanes(make([]Rows, 0, 1), c)
	toHost, fromHost := q.pageable(c.Dst), q.pageable(c.Src)
	switch {
	case len(planes) == 0:
		return nil
	case toHost && fromHost:
		if err := q.Finish(); err != nil {
			return err
		}
		for _, plane := range planes {
			copyOnHost(plane)
		}
		return nil
	case toHost:
		return q.download(planes)
	}
	defer q.submitted.Add(1)
	if fromHost && (len(planes) > 1 || planes[0].Count > 1 || planes[0].Width > inlineBytes) {
		return q.upload(planes)
	}
	for _, plane := range planes {
		if err := q.submit(plane); err != nil {
			return err
		}
	}
	return nil
}

func (q *queue) submit(r Rows) error { return q.vendor.Copy(q.context, q.stream, r) }
