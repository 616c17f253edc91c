package cl

import (
	"encoding/binary"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"gocl/compiler"
	"gocl/hw"
	"gocl/target"
)

// executable is a built program on one device: its loaded code and its
// variables. Commands hold it, so it outlives a rebuild of its Program.
type executable struct {
	Object
	context  *Context
	device   *Device
	compiled *compiler.Program
	kernels  []kernelCode
	// fromBinary says that the zero Variant's code is likely to be ready made.
	fromBinary bool
	segment    atomic.Uintptr
}

func newExecutable(c *Context, d *Device, compiled *compiler.Program, fromBinary bool) *executable {
	x := &executable{context: c, device: d, compiled: compiled, fromBinary: fromBinary}
	x.kernels = make([]kernelCode, len(compiled.Kernels))
	for i, k := range compiled.Kernels {
		x.kernels[i].Kernel, x.kernels[i].executable = k, x
		x.kernels[i].takesTextures = sync.OnceValue(k.TakesTextures)
	}
	x.self = x
	x.holdAgain()
	return x
}

func (*executable) invalid() Code { return InvalidProgramExecutable }

func (x *executable) destroy() {
	for i := range x.kernels {
		for _, v := range x.kernels[i].loaded() {
			logFailure("unloading a kernel", v.program.Close())
		}
	}
	x.device.free(hw.Address(x.segment.Load()))
}

func (x *executable) kernel(name string) *kernelCode {
	for i := range x.kernels {
		if x.kernels[i].Name == name {
			return &x.kernels[i]
		}
	}
	return nil
}

// segmentAddress returns the program's variables, which get their first values on first use. The caller holds no lock.
func (x *executable) segmentAddress() (hw.Address, error) {
	s := x.compiled.Segment
	align := hw.Address(max(s.Align, baseAlignment))
	if base := x.segment.Load(); base != 0 {
		return target.AlignUp(hw.Address(base), align), nil
	}
	size := uint64(max(s.Size, 1))
	base, err := x.context.allocate(x.device.driver, hw.DeviceMemory, size+uint64(align)-baseAlignment)
	if err != nil {
		return 0, err
	}
	address := target.AlignUp(base, align)
	err = x.device.serve(func(q hw.Queue) error { return q.Fill(address, []byte{0}, size) })
	if data := relocated(s, address); err == nil && len(data) > 0 {
		err = x.device.upload(address, data)
	}
	if err != nil || !x.segment.CompareAndSwap(0, uintptr(base)) {
		x.device.free(base)
	}
	return target.AlignUp(hw.Address(x.segment.Load()), align), err
}

// relocated returns the first bytes of a segment that lies at an address.
func relocated(s *target.Segment, address hw.Address) []byte {
	if len(s.Pointers) == 0 {
		return s.Data
	}
	data := make([]byte, max(len(s.Data), slices.Max(s.Pointers)+8))
	copy(data, s.Data)
	for _, offset := range s.Pointers {
		binary.LittleEndian.PutUint64(data[offset:], binary.LittleEndian.Uint64(data[offset:])+uint64(address))
	}
	return data
}

// A kernel is specialised at once for its first few variants. For more, or where
// general code is at hand anyway, or compiling is slow, a variant must first prove
// hot, so that neither a sweep over sizes nor a huge kernel compiles for ever.
const (
	eagerVariants  = 4
	eagerEffort    = 50 * time.Millisecond
	maxVariants    = 32
	maxHeatRecords = 1024
	// A variant is hot once it is to run hotItems on each compute unit, which takes
	// longer than compiling does, whatever the kernel's size.
	hotItems = 1 << 20
	// It is also hot after hotLaunches that have gone on for hotTime, and for hotEfforts
	// times as long as compiling takes. A search for the best size tries each fewer times.
	hotLaunches = 8
	hotTime     = 100 * time.Millisecond
	hotEfforts  = 4
)

// heat is the use of a variant that has not been compiled.
type heat struct {
	launches, items uint64
	since           time.Time
}

// kernelCode is a kernel of an executable, and the variants of it that have been loaded.
type kernelCode struct {
	*compiler.Kernel
	executable    *executable
	takesTextures func() bool
	variants      atomic.Pointer[[]variant]
	plans         [1 << planBits]atomic.Pointer[plan]
	// axis is the dimension that groups should lie along, once the compiler has said.
	axis atomic.Int32

	// mu is held while a variant is compiled, and guards heat.
	mu   sync.Mutex
	heat map[target.Variant]*heat
}

type variant struct {
	target.Variant
	program hw.Program
	symbol  hw.Symbol
	// localBytes is the local memory that the code takes beside that of the arguments.
	localBytes int
	// watcher is nil if the values of the arguments would not improve the code.
	watcher *watcher
}

func (k *kernelCode) loaded() []variant {
	if list := k.variants.Load(); list != nil {
		return *list
	}
	return nil
}

func (k *kernelCode) find(v *target.Variant) *variant {
	list := k.loaded()
	for i := range list {
		if list[i].Variant == *v {
			return &list[i]
		}
	}
	return nil
}

// general returns code that serves any launch whose ids are as wide as v's, and whose images are of its kind.
func (k *kernelCode) general(v *target.Variant) (*variant, error) {
	return k.load(generalOf(v))
}

func generalOf(v *target.Variant) *target.Variant {
	return &target.Variant{WideIDs: v.WideIDs, Textures: v.Textures, TightLocal: v.TightLocal}
}

// fit loads a variant or, if that fails or takes more local memory than there is room for, its tight form.
func (k *kernelCode) fit(v *target.Variant, room int) (*variant, error) {
	if found, err := k.load(v); v.TightLocal || err == nil && found.localBytes <= room {
		return found, err
	}
	tight := *v
	tight.TightLocal = true
	return k.load(&tight)
}

// choose returns code for a launch that keeps the promises of v. preferGeneral
// says that the launch is small, and that a part of it needs the general code anyway.
func (k *kernelCode) choose(v *target.Variant, items uint64, room int, preferGeneral bool) (*variant, error) {
	found := k.find(v)
	if found != nil && found.localBytes <= room {
		return found, nil
	}
	count := len(k.loaded())
	eager := count < eagerVariants && !preferGeneral && !k.executable.fromBinary && k.Effort() < eagerEffort
	first, second := generalOf(v), v
	if found != nil || eager || count < maxVariants && k.warm(*v, items) {
		first, second = second, first
	}
	if found, err := k.fit(first, room); err == nil {
		return found, nil
	}
	return k.fit(second, room)
}

// warm adds a launch to a variant's heat, and reports whether that makes it hot.
// One that was hot in an earlier run is at once, since its code is ready made.
func (k *kernelCode) warm(v target.Variant, items uint64) bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	h := k.heat[v]
	if h == nil {
		if k.HasImage(k.tuned(v)) {
			return true
		}
		if k.heat == nil || len(k.heat) == maxHeatRecords {
			k.heat = map[target.Variant]*heat{}
		}
		h = &heat{since: time.Now()}
		k.heat[v] = h
	}
	enough := hotItems * uint64(k.executable.device.info.ComputeUnits)
	h.launches, h.items = h.launches+1, h.items+min(items, enough)
	return h.items >= enough || h.launches >= hotLaunches && time.Since(h.since) >= max(hotTime, hotEfforts*k.Effort())
}

func (k *kernelCode) load(v *target.Variant) (*variant, error) {
	if found := k.find(v); found != nil {
		return found, nil
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	if found := k.find(v); found != nil {
		return found, nil
	}
	defer traceCompiler("native code for "+k.Name, time.Now())
	program, image, err := k.loadTuned(*v)
	if err != nil {
		stats.failedBuilds.Add(1)
		return nil, Errorf(OutOfResources, "kernel %s has no native code: %w", k.Name, err)
	}
	symbol, ok := program.Symbol(k.Name)
	if !ok {
		return nil, firstError(Errorf(OutOfResources, "the driver lost kernel %s", k.Name), program.Close())
	}
	stats.variants.Add(1)
	k.axis.CompareAndSwap(0, int32(image.Hints.BetterAxis))
	list := append(slices.Clone(k.loaded()), variant{*v, program, symbol, image.LocalBytes, newWatcher(image.Hints.Words)})
	k.variants.Store(&list)
	return &list[len(list)-1], nil
}
