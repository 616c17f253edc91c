package checker

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"

	"gocl/compiler/check"
	"gocl/compiler/ir"
	"gocl/target"
)

const (
	// logLimit records take the reader a few milliseconds.
	logLimit = 1 << 18
	// gap lies between variables, and margin after them and buffers, for pointers whose origin is not known.
	gap, margin = 16, 128
	nullMargin  = 1 << 16
	// maxSpareBytes bounds the mapping that is kept for the next launch.
	maxSpareBytes = 256 << 20
)

// A workspace is the memory that a checked kernel works in, beside the application's.
type workspace struct {
	mapping []byte
	state   *check.State
	objects []check.Object
	// names are what reports call the objects.
	names []string
	// logs has first the one that is being written.
	logs [2][]check.Record
	// localShadow starts each group as freshLocalShadow.
	localShadow, freshLocalShadow []byte
}

var spare atomic.Pointer[[]byte]

func addressOf[T any](p *T) uint64 { return uint64(uintptr(unsafe.Pointer(p))) }

// plan lists a launch's objects. The bases of those in the arena are offsets into their parts of it.
type plan struct {
	objects          []check.Object
	names            []string
	locals, privates []int
	localShadow      []byte
	frameBytes       uint64
	align            uint64
	reachesMore      bool
}

func (p *plan) add(name string, o check.Object) int {
	p.objects, p.names = append(p.objects, o), append(p.names, name)
	return len(p.objects) - 1
}

func (p *plan) addLocal(name string, holds *ir.Layout, size, align uint64) {
	offset := target.AlignUp(uint64(len(p.localShadow))+gap, max(align, gap))
	p.localShadow = append(append(p.localShadow, make([]byte, int(offset)-len(p.localShadow))...), check.FreshShadow(holds, int(size))...)
	p.locals = append(p.locals, p.add(name, check.Object{Base: offset, Size: size, Margin: margin, Flags: check.Watched}))
	p.align = max(p.align, align)
}

func (p *plan) addPrivate(name string, size, align uint64) {
	offset := target.AlignUp(p.frameBytes+gap, max(align, gap))
	p.privates = append(p.privates, p.add(name, check.Object{Base: offset, Size: size, Margin: margin}))
	p.frameBytes, p.align = offset+size, max(p.align, align)
}

func (p *plan) addMemory(name string, m Memory, watched bool) {
	o := check.Object{Base: m.Base, Size: m.Size}
	if !m.Foreign && !p.reachesMore {
		o.Margin = margin
	}
	if m.ReadOnly {
		o.Flags |= check.ReadOnly
	}
	if watched {
		o.Flags |= check.Watched
	}
	p.add(name, o)
}

func planFor(l *Launch) *plan {
	p, anywhere := &plan{align: target.LocalAlign, reachesMore: l.ReachesMore}, check.Object{Size: math.MaxUint64, Flags: check.Watched}
	p.add("memory", anywhere)
	p.add("the runtime's memory", check.Object{Size: math.MaxUint64})
	for i, arg := range l.Signature.Args {
		name, m := fmt.Sprintf("'%s'", arg.Name), l.Arguments[i]
		if arg.Name == "" {
			name = fmt.Sprint("number ", i)
		}
		switch {
		case arg.Kind == target.LocalArg:
			p.addLocal("local argument "+name, l.Pointee(i), m.Size, target.LocalAlign)
		case arg.Kind == target.ValueArg:
			p.addPrivate("argument "+name, uint64(arg.Size), uint64(arg.Align))
		case m.Kind == "":
			p.add("the memory of argument "+name, anywhere)
		default:
			m.ReadOnly = m.ReadOnly || arg.Kind == target.ConstantArg
			p.addMemory(m.Kind+" "+name, m, l.mayBeWritten(m))
		}
	}
	for _, v := range l.Variables {
		switch name, size := nameOf(v), uint64(v.Layout.Size); v.Space {
		case ir.Local:
			p.addLocal(name, v.Layout, size, uint64(v.Align))
		case ir.Private:
			p.addPrivate(name, size, uint64(v.Align))
		default: // the kernel fills in the base
			p.addMemory(name, Memory{Size: size, ReadOnly: v.Space == ir.Constant}, v.Space == ir.Global)
		}
	}
	for _, m := range l.Others {
		p.addMemory(fmt.Sprintf("the %s at %#x", m.Kind, m.Base), m, true)
	}
	p.addMemory("the program's variables", l.Segment, true)
	return p
}

func (l *Launch) mayBeWritten(m Memory) bool {
	for i, other := range l.Arguments {
		if !l.Signature.Args[i].Unwritten && other.Base < m.Base+m.Size && m.Base < other.Base+other.Size {
			return true
		}
	}
	return l.Others != nil
}

func nameOf(v *ir.Variable) string {
	name, _, _ := strings.Cut(v.Name, ".")
	switch {
	case name == "" || name == "literal":
		return fmt.Sprintf("an unnamed %v object", v.Space)
	case v.Layout.Elem != nil:
		return fmt.Sprintf("%v array '%s'", v.Space, name)
	}
	return fmt.Sprintf("%v variable '%s'", v.Space, name)
}

func newWorkspace(l *Launch) (*workspace, error) {
	p := planFor(l)
	null := p.add("a null pointer", check.Object{Margin: nullMargin})
	localBytes, frameBytes := target.AlignUp(uint64(len(p.localShadow))+margin, p.align), target.AlignUp(p.frameBytes+margin, p.align)
	arenaBytes := localBytes + frameBytes*uint64(l.GroupItems)
	records, count := logLimit+2*target.MaxGangWidth*len(l.Sites), len(p.objects)

	const headerBytes = 4096
	tableBytes := uint64(count)*uint64(unsafe.Sizeof(check.Object{})+4) + 2*uint64(records)*uint64(unsafe.Sizeof(check.Record{}))
	w := &workspace{names: p.names, freshLocalShadow: p.localShadow}
	if err := w.reserve(headerBytes + tableBytes + 2*arenaBytes + p.align); err != nil {
		return nil, err
	}
	rest := w.mapping
	w.state = &carve[check.State](&rest, 1, 8)[0]
	nowhere := carve[byte](&rest, 2*check.NowhereBytes, check.NowhereBytes)
	w.logs = [2][]check.Record{carve[check.Record](&rest, records, 64), carve[check.Record](&rest, records, 64)}
	w.objects = carve[check.Object](&rest, count, 8)
	sorted := carve[uint32](&rest, count, 4)
	arena := carve[byte](&rest, 2*int(arenaBytes), p.align)
	w.localShadow = arena[arenaBytes:]

	clear(nowhere)
	copy(w.objects, p.objects)
	start := addressOf(&arena[0])
	for _, i := range p.locals {
		w.objects[i].Base += start
	}
	for _, i := range p.privates {
		w.objects[i].Base, w.objects[i].Stride = w.objects[i].Base+start+localBytes, frameBytes
	}
	*w.state = check.State{
		Log: addressOf(&w.logs[0][0]), Limit: logLimit, Nowhere: addressOf(&nowhere[0]),
		Objects: addressOf(&w.objects[0]), ObjectCount: uint32(count),
		Sorted: addressOf(&sorted[0]), SortedCount: uint64(copy(sorted, w.disjointObjects(null))),
		Arena: start, ArenaBytes: arenaBytes, Frames: start + localBytes, FrameBytes: frameBytes, FrameCount: uint64(l.GroupItems),
	}
	return w, nil
}

// disjointObjects leaves out those whose base is not known, and those that start within another.
func (w *workspace) disjointObjects(null int) []uint32 {
	var all []uint32
	for i, o := range w.objects {
		if o.Base != 0 {
			all = append(all, uint32(i))
		}
	}
	slices.SortStableFunc(all, func(i, j uint32) int {
		return cmp.Or(cmp.Compare(w.objects[i].Base, w.objects[j].Base), cmp.Compare(w.objects[j].Size, w.objects[i].Size))
	})
	kept := []uint32{uint32(null)}
	for _, i := range all {
		switch last, o := &w.objects[kept[len(kept)-1]], w.objects[i]; {
		case o.Base >= last.Base+last.Size:
			kept = append(kept, i)
		case o.Base+o.Size > last.Base+last.Size:
			last.Margin = 0
		}
	}
	return kept
}

// carve takes an aligned array off the front of some memory.
func carve[T any](memory *[]byte, count int, align uint64) []T {
	start := addressOf(&(*memory)[0])
	from := (*memory)[target.AlignUp(start, align)-start:]
	*memory = from[count*int(unsafe.Sizeof(*new(T))):]
	return unsafe.Slice((*T)(unsafe.Pointer(&from[0])), count)
}

func (w *workspace) reserve(size uint64) (err error) {
	if last := spare.Swap(nil); last != nil && uint64(len(*last)) >= size {
		w.mapping = *last
		return nil
	} else if last != nil {
		unmap(*last)
	}
	w.mapping, err = unix.Mmap(-1, 0, int(target.AlignUp(size, 16<<20)), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON|unix.MAP_NORESERVE)
	return err
}

func (w *workspace) release() {
	if len(w.mapping) > maxSpareBytes || !spare.CompareAndSwap(nil, new(w.mapping)) {
		unmap(w.mapping)
	}
}

func unmap(mapping []byte) { _ = unix.Munmap(mapping) } // which fails only for what is no mapping

// startGroup needs the kernel not to be running, and swapLogs needs it to be waiting at least.
func (w *workspace) startGroup(group uint64, piece int) {
	copy(w.localShadow, w.freshLocalShadow)
	w.logs[0][w.state.Count] = check.Record{Address: group, Extra: uint32(piece)}
	w.state.Count++
}

func (w *workspace) swapLogs() []check.Record {
	full := w.logs[0][:w.state.Count]
	w.logs[0], w.logs[1] = w.logs[1], w.logs[0]
	w.state.Log, w.state.Count = addressOf(&w.logs[0][0]), 0
	return full
}

func (w *workspace) isLocal(address uint64) bool {
	return address >= w.state.Arena && address < w.state.Frames
}

// objectAt returns zero for an address of shared memory that is in no object.
func (w *workspace) objectAt(address uint64) int {
	return max(slices.IndexFunc(w.objects, func(o check.Object) bool { return o.Base != 0 && address-o.Base < o.Size }), 0)
}
