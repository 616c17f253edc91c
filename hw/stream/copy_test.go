package stream

import (
	"maps"
	"math"
	"math/rand/v2"
	"testing"

	"gocl/hw"
)

func TestPlanesMoveTheSameBytes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	gap := func() uint64 { return []uint64{0, 0, 0, 3, 1 << 31}[random.IntN(5)] }
	for range 2000 {
		c := &hw.Copy{Dst: hw.Side{Address: 100}, Src: hw.Side{Address: 7}}
		for i := range c.Size {
			c.Size[i] = 1 + random.Uint64N(3)
		}
		for _, side := range []*hw.Side{&c.Dst, &c.Src} {
			side.RowPitch = c.Size[0] + gap()
			side.SlicePitch = side.RowPitch*c.Size[1] + gap()
		}
		want, got := map[uint64]uint64{}, map[uint64]uint64{}
		for i := range c.Size[0] * c.Size[1] * c.Size[2] {
			x, y, z := i%c.Size[0], i/c.Size[0]%c.Size[1], i/c.Size[0]/c.Size[1]
			want[100+x+y*c.Dst.RowPitch+z*c.Dst.SlicePitch] = 7 + x + y*c.Src.RowPitch + z*c.Src.SlicePitch
		}
		planes := appendPlanes(nil, c)
		for _, r := range planes {
			if r.Count > 1 && max(r.DstPitch, r.SrcPitch) > math.MaxInt32 {
				t.Fatalf("%+v: %+v has too large a pitch", c, r)
			}
			for i := range r.Width * r.Count {
				got[uint64(r.Dst)+i%r.Width+i/r.Width*r.DstPitch] = uint64(r.Src) + i%r.Width + i/r.Width*r.SrcPitch
			}
		}
		dense := c.Dst.SlicePitch == c.Size[0]*c.Size[1] && c.Src.SlicePitch == c.Dst.SlicePitch
		if !maps.Equal(got, want) || dense && (len(planes) != 1 || planes[0].Count != 1) {
			t.Fatalf("%+v became %+v", c, planes)
		}
	}
}
