package cl

import (
	"encoding/binary"
	"slices"
	"unsafe"

	"gocl/hw"
	"gocl/internal/checker"
	"gocl/internal/jit"
	"gocl/target"
)

// launch is the operation that runs a kernel.
type launch struct {
	code *kernelCode
	plan *plan
	// full runs the groups of the grid's local size; partial, the smaller ones at its ends.
	full, partial jit.Code
	// block is the argument block, in words so that it is aligned.
	block []uint64
	// pointers keeps Go memory alive that the block names.
	pointers []unsafe.Pointer
	// reached holds the addresses of the memory objects bound so far.
	reached []span
	// textures says that the images are textures; staged lists those that the launch itself copies.
	textures bool
	staged   []stagedTexture
	// checked is set under GOCL_CHECK.
	checked *checker.Launch
	hw      hw.Launch
}

// Launch runs a kernel, with its present arguments, over a range.
func (q *Queue) Launch(kernel *Kernel, r NDRange, s Sync) error {
	c := q.newCommand(CommandNDRangeKernel)
	return q.enqueue(c, c.setLaunch(kernel, &r), s)
}

// Task runs a kernel as one work-item.
func (q *Queue) Task(kernel *Kernel, s Sync) error {
	c, one := q.newCommand(CommandTask), []uint64{1}
	return q.enqueue(c, c.setLaunch(kernel, &NDRange{Global: one, Local: one}), s)
}

// codeOf checks that a kernel can be launched, and returns its code on the queue's device.
func (q *Queue) codeOf(k *Kernel) (*kernelCode, error) {
	if k == nil {
		return nil, Errorf(InvalidKernel, "kernel is not a kernel")
	}
	if err := q.context.owns("kernel", k.program.context); err != nil {
		return nil, err
	}
	code := k.code[q.index]
	if code == nil {
		return nil, Errorf(InvalidProgramExecutable, "kernel %s has not been built for %s", k.signature.Name, q.device.info.Name)
	}
	for i := 0; k.unset > 0; i++ {
		if !k.args[i].set {
			return nil, k.refuse(InvalidKernelArgs, i, "has not been set")
		}
	}
	return code, nil
}

func (c *command) setLaunch(k *Kernel, r *NDRange) error {
	code, err := c.queue.codeOf(k)
	if err != nil {
		return err
	}
	p, err := code.planFor(r, c.queue.device)
	if err != nil || p.items == 0 {
		return err
	}
	if err := c.hold(&code.executable.Object); err != nil {
		return err
	}
	l := &c.launch
	l.code, l.plan = code, p
	c.operation, c.IsKernel, c.Prints = l, true, code.UsesPrintf
	if l.textures, err = c.chooseTextures(k, code); err != nil {
		return err
	}
	var request jit.Launch // a literal would be built, and then copied
	request.Variant, request.Flat, request.Recorded = p.variant, p.grid.global[0] == p.items, c.kind == CommandCommandBufferKHR
	v := &request.Variant
	v.Textures, l.staged = l.textures, nil
	if v.DistinctBuffers, request.BufferBytes, err = c.bindArguments(k); err != nil {
		return err
	}
	c.meetsHost, c.indirect = l.hw.MeetsHost, k.indirect&^devicePointers != 0
	request.SharesMemory = len(l.pointers) > 0 || k.indirect != 0
	v.AlignedBuffers = l.hasAlignedBuffers()
	l.noteFormats(k, v)
	if l.checked = nil; code.executable.checked {
		err = l.useCheckedCode(k)
	} else {
		err = l.chooseCode(r, &request)
	}
	if err != nil {
		return err
	}
	*l.implicit() = l.plan.implicit
	if code.UsesSegment {
		var segment hw.Address
		segment, err = code.executable.segmentAddress()
		l.implicit().Segment = uint64(segment)
	}
	return err
}

func (l *launch) chooseCode(r *NDRange, request *jit.Launch) (err error) {
	request.Arguments, request.LocalBytes = l.hw.Arguments, int(l.hw.LocalArgumentBytes)
	for {
		p := l.plan
		request.Items, request.Uniform = p.items, p.uniform
		request.Variant.GroupSize, request.Variant.Whole = p.variant.GroupSize, p.variant.Whole
		if l.full, l.partial, err = l.code.jit.Choose(request); err != nil {
			return &Error{OutOfResources, err}
		}
		if p.axis == l.code.jit.Axis() {
			return nil
		}
		// Compiling has just shown a better shape for the groups.
		if l.plan, err = l.code.planFor(r, p.device); err != nil {
			return err
		}
	}
}

func (l *launch) implicit() *target.Implicit { return (*target.Implicit)(unsafe.Pointer(&l.block[0])) }

// slot returns an argument's word in the block.
func (l *launch) slot(p *target.Arg) *uint64 {
	return (*uint64)(unsafe.Pointer(&l.hw.Arguments[p.Offset:][:8][0]))
}

func (l *launch) hasAlignedBuffers() bool {
	var bits uint64
	for i := range l.code.Args {
		if p := &l.code.Args[i]; p.Kind == target.GlobalArg || p.Kind == target.ConstantArg {
			bits |= *l.slot(p)
		}
	}
	return bits%target.BufferAlign == 0
}

// bindArguments makes the block, and returns whether the kernel's buffers are distinct, and their size.
func (c *command) bindArguments(k *Kernel) (distinct bool, bytes uint64, err error) {
	l, q := &c.launch, c.queue
	l.block = slices.Grow(l.block[:0], len(k.block)/8)[:len(k.block)/8]
	l.hw.Arguments = View[byte](Slice(l.block))
	copy(l.hw.Arguments[target.ImplicitSize:], k.block[target.ImplicitSize:])
	var local uint64
	l.reached, distinct = l.reached[:0], k.indirect == 0
	l.hw.MeetsHost = l.code.Waits || q.context.shared.atomics.Load() || k.indirect&systemSVM != 0
	for i := range k.args {
		switch a, p := &k.args[i], &l.code.Args[i]; {
		case a.mem != nil:
			var data span
			if *l.slot(p), data, err = c.bindMem(a.mem, p); err != nil {
				return false, 0, k.refuse(CodeOf(err), i, "cannot be used: %v", err)
			}
			distinct = distinct && a.mem.storage.shared == nil && !data.overlapsAny(l.reached)
			l.reached, bytes = append(l.reached, data), bytes+data.size()
		case a.pointer != nil:
			allocation := q.context.shared.find(Unsized(a.pointer).address())
			l.hw.MeetsHost = l.hw.MeetsHost || allocation == nil
			if !q.reaches(a.pointer, allocation) {
				return false, 0, k.refuse(InvalidOperation, i, "points at memory that %s cannot reach", q.device.info.Name)
			}
			if allocation != nil {
				bytes += allocation.size()
			}
			l.pointers, distinct = append(l.pointers, a.pointer), false
		case a.address != 0:
			size, err := c.useAddress(a.address, p)
			if err != nil {
				return false, 0, k.refuse(CodeOf(err), i, "cannot be used: %v", err)
			}
			bytes, distinct = bytes+size, false
		case p.Kind == target.LocalArg:
			var slot target.LocalSlot
			slot, local = placeLocal(local, a.local)
			copy(l.hw.Arguments[p.Offset:], bytesOf(&slot))
		}
	}
	for _, address := range k.addresses {
		if _, err := c.useAddress(address, &target.Arg{Kind: target.GlobalArg}); err != nil {
			return false, 0, err
		}
	}
	if need, limit := l.code.localBytes(local), q.device.info.Target.MaxLocalBytes; need > uint64(limit) {
		return false, 0, Errorf(OutOfResources, "kernel %s needs %d bytes of local memory; the device has %d", l.code.Name, need, limit)
	}
	l.hw.LocalArgumentBytes = uint32(local)
	return distinct, bytes, nil
}

// noteFormats has a variant promise the formats and samplers of the arguments.
func (l *launch) noteFormats(k *Kernel, v *target.Variant) {
	formats, samplers := v.Formats[:0], v.Samplers[:0]
	for i := range k.args {
		switch p := &l.code.Args[i]; {
		case p.Kind == target.ImageArg && !v.Textures && len(formats) < cap(formats):
			im := k.args[i].mem.image
			formats = append(formats, target.PixelFormat{
				Order: uint16(im.Format.Order), ChannelType: uint16(im.Format.Type), PixelSize: uint16(im.pixelSize),
			})
		case p.Kind == target.SamplerArg && len(samplers) < cap(samplers):
			samplers = append(samplers, target.Sampler(binary.LittleEndian.Uint32(l.hw.Arguments[p.Offset:])))
		}
	}
}

// reaches reports whether the queue's kernels may use a pointer into a.
// If that is nil, it may still be one past an allocation.
func (q *Queue) reaches(p unsafe.Pointer, a *sharedAllocation) bool {
	d, address := q.device, Unsized(p).address()
	if a != nil {
		return a.kind != MemTypeDeviceIntel || a.owner.root == d.root
	}
	return d.info.HostMemory || !d.side(address).Host || q.context.shared.find(address-1) != nil
}

func (m *Mem) kernelAccess(p *target.Arg) access {
	if p.Unwritten || p.Kind == target.ConstantArg || p.Access == target.ReadOnly || m.flags&(MemReadOnly|MemImmutableExt) != 0 {
		return reads
	}
	return reads | writes
}

// bindMem returns an argument's value, and the addresses of its data.
func (c *command) bindMem(m *Mem, p *target.Arg) (value uint64, data span, err error) {
	q, whole, a := c.queue, m.whole(), m.kernelAccess(p)
	address, err := c.use(m, q.space, whole, a)
	data = whole.shift(uint64(address))
	if err == nil && m.image != nil {
		if c.launch.textures {
			return c.useTexture(m, a), data, nil
		}
		address, err = m.image.descriptor(q.context, q.space, address)
	}
	return uint64(address), data, err
}

func (l *launch) submit(q hw.Queue, printf hw.Address) error {
	l.implicit().Printf = uint64(printf)
	if l.checked != nil {
		q = supervisedQueue{q, l.checked.NewRun()}
	}
	if l.staged != nil {
		return l.submitStaged(q)
	}
	return l.submitPieces(q)
}

func (l *launch) submitPieces(q hw.Queue) error {
	if p := l.plan; p.groups[0] != 0 {
		l.hw.Kernel, l.hw.Selector, l.hw.Groups, l.hw.GroupSize = l.full.Symbol, l.full.Selector, p.groups, p.variant.GroupSize
		return q.Launch(&l.hw)
	}
	return l.cut(q, 2, l.full)
}

// cut submits the pieces, each of equal groups and within the device's limits,
// that make up the dimensions up to dim. The block holds the piece's place in the others.
func (l *launch) cut(q hw.Queue, dim int, code jit.Code) error {
	g, implicit := &l.plan.grid, l.implicit()
	if dim < 0 {
		l.hw.Kernel, l.hw.Selector, l.hw.GroupSize = code.Symbol, code.Selector, implicit.GroupSize
		return q.Launch(&l.hw)
	}
	local := g.local[dim]
	for first, end := uint64(0), implicit.NumGroups[dim]; first < end; {
		left := g.global[dim] - first*local
		groups, size := min(end-first, uint64(l.plan.device.info.MaxGroups[dim])), local
		if left < local {
			size, code = left, l.partial
		} else if (groups-1)*local > left-local {
			groups-- // the last is smaller
		}
		implicit.FirstGroup[dim], implicit.FirstID[dim] = first, g.offset[dim]+first*local
		implicit.GroupSize[dim], l.hw.Groups[dim] = uint32(size), uint32(groups)
		if err := l.cut(q, dim-1, code); err != nil {
			return err
		}
		first += groups
	}
	return nil
}
