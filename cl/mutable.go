package cl

import "slices"

// MutableCommand is a launch in a CommandBuffer, which Update can change. It lives as long as the buffer.
type MutableCommand struct {
	Object
	buffer     *CommandBuffer
	properties []uint64
	// fields says what an update may change.
	fields uint64
	// original is the application's kernel.
	original *Kernel
	index    int
	// The buffer's lock guards the dispatch, which is replaced and never changed.
	dispatch
}

// dispatch is what a launch is made from. Its kernel is a copy, which only carries arguments.
type dispatch struct {
	kernel  *Kernel
	ndRange NDRange
}

const mutableFields = MutableDispatchGlobalOffsetKHR | MutableDispatchGlobalSizeKHR | MutableDispatchLocalSizeKHR |
	MutableDispatchArgumentsKHR | MutableDispatchExecInfoKHR

// LaunchMutable is Launch, and also returns a handle for Update. In a buffer with
// CommandBufferMutableKHR, arguments that an update may set need not be set yet.
func (b *CommandBuffer) LaunchMutable(kernel *Kernel, r NDRange, properties Properties, wait []SyncPoint) (*MutableCommand, SyncPoint, error) {
	m, asserts := &MutableCommand{buffer: b, original: kernel, fields: mutableFields}, b.asserts
	var err error
	m.properties, err = properties.parse(InvalidValue, func(name, value uint64) error {
		switch {
		case name == MutableDispatchUpdatableFieldsKHR && value&^mutableFields == 0:
			m.fields = value
		case name == MutableDispatchAssertsKHR && value&^MutableDispatchAssertNoAdditionalWorkGroupsKHR == 0:
			asserts |= value
		default:
			return Errorf(InvalidValue, "a launch has no property %#x with the value %#x", name, value)
		}
		return nil
	})
	switch {
	case err != nil:
		return nil, 0, err
	case kernel == nil || kernel.hold() != nil:
		return nil, 0, Errorf(InvalidKernel, "kernel is not a kernel")
	}
	m.self, m.dispatch = m, dispatch{kernel.copy(), NDRange{}.with(r)}
	m.holdAgain()
	c, err := m.build(m.dispatch)
	if err == nil && asserts != 0 && r.Local == nil {
		err = Errorf(InvalidValue, "a promise of no additional work-groups needs local_work_size")
	}
	point, err := b.add(c, err, wait, m)
	if err != nil {
		m.drop()
		return nil, 0, err
	}
	return m, point, nil
}

// build always returns a command, which does nothing while an argument is missing.
func (m *MutableCommand) build(d dispatch) (*command, error) {
	q := m.buffer.queue
	c := q.newCommand(CommandCommandBufferKHR)
	for _, a := range d.kernel.args {
		// A later update needs them, whether or not this launch runs anything.
		if a.mem != nil {
			if err := c.hold(&a.mem.Object); err != nil {
				return c, err
			}
		}
	}
	_, err := q.codeOf(d.kernel)
	if err != nil && CodeOf(err) != InvalidKernelArgs {
		return c, err
	}
	code := d.kernel.code[q.index]
	if code.Enqueues {
		return c, Errorf(InvalidOperation, "kernel %s enqueues others, which a command buffer does not allow", code.Name)
	}
	if d.kernel.unset == 0 || m.buffer.flags&CommandBufferMutableKHR == 0 || m.fields&MutableDispatchArgumentsKHR == 0 {
		return c, c.setLaunch(d.kernel, &d.ndRange)
	}
	_, err = code.planFor(&d.ndRange, q.device)
	return c, err
}

// with returns a range that has copies of the parts of another that are not nil.
func (r NDRange) with(other NDRange) NDRange {
	pick := func(old, given []uint64) []uint64 {
		if given == nil {
			return old
		}
		return slices.Clone(given)
	}
	return NDRange{pick(r.Offset, other.Offset), pick(r.Global, other.Global), pick(r.Local, other.Local)}
}

// divides reports whether all groups of a valid range are whole.
func (r NDRange) divides() bool {
	for i, size := range r.Local {
		if size != 0 && r.Global[i]%size != 0 {
			return false
		}
	}
	return true
}

func (*MutableCommand) invalid() Code { return InvalidMutableCommandKHR }
func (m *MutableCommand) destroy()    { m.original.drop() }

// Dimensions returns the number of dimensions of the launch, which no update changes.
func (m *MutableCommand) Dimensions() int { return len(m.current().ndRange.Global) }

func (m *MutableCommand) current() dispatch {
	m.buffer.mu.Lock()
	defer m.buffer.mu.Unlock()
	return m.dispatch
}

// Info answers clGetMutableCommandInfoKHR.
func (m *MutableCommand) Info(param uint32) (any, error) {
	r := m.current().ndRange
	zeros := make([]uint64, len(r.Global))
	r = NDRange{Offset: zeros, Local: zeros}.with(r)
	switch param {
	case MutableCommandCommandQueueKHR:
		return m.buffer.queue, nil
	case MutableCommandCommandBufferKHR:
		return m.buffer, nil
	case MutableCommandCommandTypeKHR:
		return uint32(CommandNDRangeKernel), nil
	case MutableCommandPropertiesArrayKHR:
		return slices.Clone(m.properties), nil
	case MutableDispatchKernelKHR:
		return m.original, nil
	case MutableDispatchDimensionsKHR:
		return uint32(len(r.Global)), nil
	case MutableDispatchGlobalWorkOffsetKHR:
		return r.Offset, nil
	case MutableDispatchGlobalWorkSizeKHR:
		return r.Global, nil
	case MutableDispatchLocalWorkSizeKHR:
		return r.Local, nil
	}
	return nil, unknownQuery("a mutable command", param)
}

// Update is a change to one launch. Its nil fields change nothing.
type Update struct {
	Command *MutableCommand
	Range   NDRange
	// SetArguments and SetExecInfo call those methods of a stand-in for the kernel, which they must not keep or release.
	SetArguments, SetExecInfo func(*Kernel) error
}

// apply returns the dispatch that an update makes of d.
func (u *Update) apply(d dispatch) (dispatch, error) {
	fields := flagIf(u.Range.Offset != nil, MutableDispatchGlobalOffsetKHR) | flagIf(u.Range.Global != nil, MutableDispatchGlobalSizeKHR) |
		flagIf(u.Range.Local != nil, MutableDispatchLocalSizeKHR) | flagIf(u.SetArguments != nil, MutableDispatchArgumentsKHR) |
		flagIf(u.SetExecInfo != nil, MutableDispatchExecInfoKHR)
	if fields&^u.Command.fields != 0 {
		return d, Errorf(InvalidOperation, "the command was recorded with the updatable fields %#x, not %#x", u.Command.fields, fields)
	}
	for _, part := range [][]uint64{u.Range.Offset, u.Range.Global, u.Range.Local} {
		if part != nil && len(part) != len(d.ndRange.Global) {
			return d, Errorf(InvalidOperation, "the command was recorded with %d dimensions, not %d", len(d.ndRange.Global), len(part))
		}
	}
	changed := dispatch{d.kernel.copy(), d.ndRange.with(u.Range)}
	for _, set := range []func(*Kernel) error{u.SetArguments, u.SetExecInfo} {
		if set != nil {
			if err := set(changed.kernel); err != nil {
				return d, err
			}
		}
	}
	return changed, nil
}

// Update changes launches for the enqueues that follow. After an error, none has changed.
func (b *CommandBuffer) Update(updates ...Update) error {
	b.mu.Lock()
	final := b.final
	b.mu.Unlock()
	if !final || b.flags&CommandBufferMutableKHR == 0 {
		return Errorf(InvalidOperation, "the command buffer has not been finalized, or lacks CL_COMMAND_BUFFER_MUTABLE_KHR")
	}
	var order []*MutableCommand
	changed := map[*MutableCommand]dispatch{}
	for _, u := range updates {
		m := u.Command
		if m == nil || m.buffer != b {
			return Errorf(InvalidMutableCommandKHR, "command is not one of the command buffer's")
		}
		d, seen := changed[m]
		if !seen {
			d, order = m.current(), append(order, m)
		}
		var err error
		if changed[m], err = u.apply(d); err != nil {
			return err
		}
	}
	// Building may wait for queues, and dropping may call the application, so neither has the lock.
	var spare []*recordedCommand
	defer func() {
		for _, c := range spare {
			c.drop()
		}
	}()
	for _, m := range order {
		c, err := m.build(changed[m])
		if err == nil && changed[m].ndRange.divides() != m.current().ndRange.divides() {
			err = Errorf(InvalidOperation, "the update would change whether the work-groups are uniform")
		}
		if spare = append(spare, c.recorded()); err != nil {
			return err
		}
	}
	b.mu.Lock()
	for i, m := range order {
		b.incomplete += min(changed[m].kernel.unset, 1) - min(m.kernel.unset, 1)
		m.dispatch, b.commands[m.index], spare[i] = changed[m], spare[i], b.commands[m.index]
	}
	old := b.sequence
	b.sequence = nil
	b.mu.Unlock()
	if old != nil {
		old.drop()
	}
	return nil
}
