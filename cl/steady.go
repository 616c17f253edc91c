package cl

import (
	"encoding/binary"
	"slices"
	"sync"
	"sync/atomic"

	"gocl/target"
)

// A variant is compiled for the values of its telling arguments once they have
// held still for steadyLaunches that ran steadyItems on each compute unit, which
// takes about as long as compiling does. Only counts decide, so that a program
// runs the same code each time.
const (
	steadyLaunches = 12
	steadyItems    = 1 << 17
	// maxRefinements bounds the sets of values of one variant. Each needs twice the launches of the last.
	maxRefinements = 4
)

// watcher watches the arguments that one variant is launched with.
type watcher struct {
	// offsets are those of the telling words.
	offsets []uint32
	refined atomic.Pointer[[]*variant]

	// mu guards the watch over the launches that no refined variant has served.
	mu sync.Mutex
	// steady holds the words that have not changed since the watch began.
	steady          target.Words
	launches, items uint64
	refinements     int
}

func newWatcher(offsets []uint32) *watcher {
	if len(offsets) == 0 {
		return nil
	}
	w := &watcher{offsets: offsets}
	w.refined.Store(new([]*variant))
	return w
}

func wordAt(block []byte, offset uint32) target.Word {
	return target.Word{Offset: offset, Bits: binary.LittleEndian.Uint32(block[offset:])}
}

func holds(words *target.Words, block []byte) bool {
	for _, word := range words {
		if word.Offset != 0 && word != wordAt(block, word.Offset) {
			return false
		}
	}
	return true
}

// refine returns the best code for a launch that base would serve.
func (k *kernelCode) refine(base *variant, block []byte, items uint64, room int) *variant {
	w := base.watcher
	if w == nil {
		return base
	}
	for _, refined := range *w.refined.Load() {
		if holds(&refined.Words, block) {
			if refined.localBytes > room {
				return base
			}
			return refined
		}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.watch(block, items, uint64(k.executable.device.info.ComputeUnits)) {
		return base
	}
	v := base.Variant
	v.Words = w.steady
	refined, err := k.load(&v)
	if err != nil {
		return base // which is as right; load has counted the failure
	}
	list := append(slices.Clone(*w.refined.Load()), refined)
	w.refined.Store(&list)
	if refined.localBytes > room {
		return base
	}
	return refined
}

// watch adds a launch, and reports whether it is time to compile for the steady words.
func (w *watcher) watch(block []byte, items, units uint64) bool {
	if w.refinements == maxRefinements {
		return false
	}
	for i, offset := range w.offsets {
		if word := wordAt(block, offset); w.launches == 0 {
			w.steady[i] = word
		} else if w.steady[i] != word {
			w.steady[i] = target.Word{}
		}
	}
	enough := steadyItems * units
	w.launches, w.items = w.launches+1, min(w.items+min(items, enough), enough)
	if w.launches < steadyLaunches<<w.refinements || w.items < enough {
		return false
	}
	w.launches, w.items = 0, 0
	if w.steady == (target.Words{}) {
		return false
	}
	w.refinements++
	return true
}
