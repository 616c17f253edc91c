package amd64

import "gocl/compiler/cpu/amd64/x86"

// Lanes that lie close together, as a channel of packed pixels does, are loaded
// in chunks of 16 bytes and shuffled into place. A register is put together from
// one or two layers, each of which has a chunk for every four lanes.

const chunkBytes = 16

type layer struct {
	// offsets are the chunks' distances from the part's first lane.
	offsets []int32
	shuffle virtual
}

// lanesPerChunk is zero for an access that is not worth loading in chunks.
func (l *lowering) lanesPerChunk(a access) int {
	distance := max(a.scale, -a.scale)
	if low, high := l.readable(a, 0); a.exact || a.indices != nil || a.size > 4 || a.scale == int64(a.size) ||
		distance == 0 || distance+int64(a.size) > chunkBytes || high-low < chunkBytes {
		return 0
	}
	return min((chunkBytes-a.size)/int(distance)+1, 4)
}

// readable returns the bytes around a part's first lane that straight-line code may read.
func (l *lowering) readable(a access, part int) (low, high int64) {
	first, last := int64(0), int64(l.lanes()-1)
	if a.mask == nil || a.mayReadAll() {
		first = -int64(part * l.lanes())
		last = first + int64(a.typ.Lanes) - 1
	}
	return min(first*a.scale, last*a.scale), max(first*a.scale, last*a.scale) + int64(a.size)
}

func (l *lowering) layers(a access, part int) (layers []layer) {
	const zero = 0x80
	each := l.lanesPerChunk(a)
	_, high := l.readable(a, part)
	for from := 0; each > 0 && from < 4; from += each {
		to := min(from+each, 4)
		var offsets []int32
		for lane := 0; lane < l.lanes(); lane += 4 {
			offsets = append(offsets, int32(min(int64(lane+from)*a.scale, int64(lane+to-1)*a.scale, high-chunkBytes)))
		}
		layers = append(layers, layer{offsets, l.table(1, func(i int) uint64 {
			lane, place := i/4, i%4
			if lane%4 < from || lane%4 >= to || place >= a.size {
				return zero
			}
			return uint64(int64(lane)*a.scale + int64(place) - int64(offsets[lane/4]))
		})})
	}
	return layers
}

func (c *laneCode) loadChunks() {
	for i, layer := range c.layers {
		to := [2]x86.Reg{c.data[0], c.scratch(vector)}[i]
		for place, offset := range layer.offsets {
			c.loadQuad(to, place, c.start.Plus(offset))
		}
		c.rvm(x86.VPSHUFB, to, to, c.constantAt(layer.shuffle), 0)
		if i > 0 {
			c.rvm(x86.VPOR, c.data[0], c.data[0], x86.R(to), 0)
		}
	}
}
