package cl_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"gocl/cl"
)

const (
	modelUnit = 128
	modelSize = 12 * modelUnit
	// The two buffers may overlap.
	modelSource = `kernel void k(global uchar *out, global const uchar *in, uint n, uchar key) {
		for (uint i = 0; i < n; i++) out[i] = out[i] * 3 + in[i] + key;
	}`
)

// view is a buffer or sub-buffer, and the model's bytes for it.
type view struct {
	*cl.Mem
	root, offset int
	bytes        []byte
}

// touch is a command's use of some bytes of a root buffer.
type touch struct {
	root, start, end int
	writes           bool
}

func (v view) touch(offset, size int, writes bool) touch {
	return touch{v.root, v.offset + offset, v.offset + offset + size, writes}
}

func (a touch) conflicts(b touch) bool {
	return a.root == b.root && a.start < b.end && b.start < a.end && (a.writes || b.writes)
}

type pastCommand struct {
	touch
	queue int
	event *cl.Event
	// barred says that a barrier has followed on the queue.
	barred bool
}

// model issues random commands with just the dependencies that their data
// needs, and applies each at once to plain slices.
type model struct {
	*rig
	*rand.Rand
	queues []*cl.Queue
	kernel *cl.Kernel
	views  []view
	past   []pastCommand
	gates  []*cl.Event
	// checks compare what was read, once all has ended.
	checks []func()
	// at is the queue of the next command; even ones are in order.
	at int
}

func newModel(r *rig, kernel *cl.Kernel, seed uint64) *model {
	m := &model{rig: r, Rand: rand.New(rand.NewPCG(seed, 0)), kernel: kernel}
	for d := range r.devices {
		m.queues = append(m.queues, r.queue(d, cl.QueueProfilingEnable*(seed%2)), r.queue(d, cl.QueueOutOfOrderExecModeEnable))
	}
	for root, flags := range []uint64{cl.MemCopyHostPtr, cl.MemUseHostPtr, cl.MemCopyHostPtr | cl.MemAllocHostPtr} {
		first := m.random(modelSize)
		parent, err := r.NewBuffer(flags, modelSize, cl.Slice(slices.Clone(first)), nil)
		m.views = append(m.views, view{keep(r, parent, err), root, 0, first})
		for range 4 {
			offset := modelUnit * m.IntN(modelSize/modelUnit)
			size := 16 + m.IntN(min(modelSize-offset-15, 4*modelUnit))
			sub, err := parent.NewSubBuffer(0, uint64(offset), uint64(size))
			m.views = append(m.views, view{keep(r, sub, err), root, offset, first[offset:][:size]})
		}
	}
	return m
}

func (m *model) random(n int) []byte {
	b := make([]byte, n)
	for i := range b {
		b[i] = byte(m.Uint32())
	}
	return b
}

func (m *model) pick() (v view, offset, size int) {
	v = m.views[m.IntN(len(m.views))]
	offset = m.IntN(len(v.bytes))
	return v, offset, 1 + m.IntN(len(v.bytes)-offset)
}

func (m *model) run(enqueue func(*cl.Queue, cl.Sync) error, touches ...touch) *cl.Event {
	var wait []*cl.Event
	for _, p := range m.past {
		if implied := p.queue == m.at && (m.at%2 == 0 || p.barred); !implied && slices.ContainsFunc(touches, p.conflicts) {
			wait = append(wait, p.event)
		}
	}
	if m.IntN(12) == 0 {
		m.gates = append(m.gates, m.gate())
		wait = append(wait, m.gates[len(m.gates)-1])
	}
	e := m.event(func(s cl.Sync) error { return enqueue(m.queues[m.at], s) }, wait...)
	for _, t := range touches {
		m.past = append(m.past, pastCommand{touch: t, queue: m.at, event: e})
	}
	return e
}

func (m *model) openGates(leave int) {
	for len(m.gates) > leave {
		i := m.IntN(len(m.gates))
		m.ok(m.gates[i].SetStatus(cl.Complete))
		m.gates = slices.Delete(m.gates, i, i+1)
	}
}

func (m *model) expect(got, want []byte) {
	if !bytes.Equal(got, want) {
		m.Fatalf("got\n%x, want\n%x", got, want)
	}
}

func (m *model) read(v view, offset, size int) {
	got, want := make([]byte, size), slices.Clone(v.bytes[offset:][:size])
	m.run(func(q *cl.Queue, s cl.Sync) error { return q.Read(v.Mem, uint64(offset), cl.Slice(got), s) }, v.touch(offset, size, false))
	m.checks = append(m.checks, func() { m.expect(got, want) })
}

func (m *model) write(v view, offset, size int) {
	data := m.random(size)
	copy(v.bytes[offset:], data)
	m.run(func(q *cl.Queue, s cl.Sync) error { return q.Write(v.Mem, uint64(offset), cl.Slice(data), s) }, v.touch(offset, size, true))
}

func (m *model) writeRect(v view, offset, size int) {
	width := 1 + m.IntN(size)
	pitch := width + m.IntN(40)
	rows := 1 + (size-width)/pitch
	data := m.random(width * rows)
	for row := range rows {
		copy(v.bytes[offset+row*pitch:], data[row*width:][:width])
	}
	inBuffer := cl.Rect{Origin: [3]uint64{uint64(offset)}, RowPitch: uint64(pitch)}
	m.run(func(q *cl.Queue, s cl.Sync) error {
		return q.WriteRect(v.Mem, inBuffer, cl.Rect{}, [3]uint64{uint64(width), uint64(rows), 1}, cl.Slice(data), s)
	}, v.touch(offset, size, true))
}

func (m *model) fill(v view, offset, size int) {
	value := m.random(1)
	copy(v.bytes[offset:], bytes.Repeat(value, size))
	m.run(func(q *cl.Queue, s cl.Sync) error {
		return q.Fill(v.Mem, cl.Slice(value), uint64(offset), uint64(size), s)
	}, v.touch(offset, size, true))
}

// copyInto copies directly, or through a command buffer that fills the destination first.
func (m *model) copyInto(v view, offset, size int) {
	src, from, most := m.pick()
	size = min(size, most)
	written, read := v.touch(offset, size, true), src.touch(from, size, false)
	if written.conflicts(read) {
		return
	}
	copy(v.bytes[offset:], src.bytes[from:][:size])
	m.run(func(q *cl.Queue, s cl.Sync) error {
		if m.IntN(2) == 0 {
			return q.Copy(src.Mem, v.Mem, uint64(from), uint64(offset), uint64(size), s)
		}
		b, err := q.NewCommandBuffer(nil)
		m.ok(err)
		defer b.Release()
		filled, err := b.Fill(v.Mem, cl.Slice([]byte{1}), uint64(offset), uint64(size), nil)
		m.ok(err)
		m.ok(second(b.Copy(src.Mem, v.Mem, uint64(from), uint64(offset), uint64(size), []cl.SyncPoint{filled})))
		m.ok(b.Finalize())
		return b.Enqueue(nil, s)
	}, written, read)
}

func (m *model) launch(v view, _, size int) {
	src, _, most := m.pick()
	size = min(size, most)
	key := m.random(1)[0]
	for i := range size {
		v.bytes[i] = v.bytes[i]*3 + src.bytes[i] + key
	}
	m.ok(m.kernel.SetArgs(v.Mem, src.Mem, uint32(size), key))
	m.run(func(q *cl.Queue, s cl.Sync) error { return q.Task(m.kernel, s) },
		v.touch(0, len(v.bytes), true), src.touch(0, len(src.bytes), false))
}

func (m *model) mapping(v view, offset, size int) {
	flags := []uint64{cl.MapRead, cl.MapWrite, cl.MapWriteInvalidateRegion}[m.IntN(3)]
	used, want := v.touch(offset, size, flags != cl.MapRead), v.bytes[offset:][:size]
	var mapped cl.Data
	e := m.run(func(q *cl.Queue, s cl.Sync) (err error) {
		mapped, err = q.Map(v.Mem, flags, uint64(offset), uint64(size), s)
		return err
	}, used)
	m.openGates(0)
	m.ok(cl.Wait(e))
	if flags != cl.MapWriteInvalidateRegion {
		m.expect(cl.View[byte](mapped), want)
	}
	if used.writes {
		copy(want, m.random(size))
		copy(cl.View[byte](mapped), want)
	}
	m.run(func(q *cl.Queue, s cl.Sync) error { return q.Unmap(v.Mem, mapped.Pointer(), s) }, used)
}

func (m *model) migrate(v view, _, _ int) {
	m.run(func(q *cl.Queue, s cl.Sync) error { return q.Migrate([]*cl.Mem{v.Mem}, m.Uint64N(2), s) }, v.touch(0, len(v.bytes), false))
}

// order has a marker or a barrier stand in for the queue's earlier commands.
func (m *model) order(view, int, int) {
	bars := m.IntN(2) == 0
	enqueue := m.queues[m.at].Marker
	if bars {
		enqueue = m.queues[m.at].Barrier
	}
	e := m.event(enqueue)
	for i := range m.past {
		if p := &m.past[i]; p.queue == m.at {
			p.event, p.barred = e, p.barred || bars
		}
	}
}

func (m *model) play(steps int) {
	actions := []func(view, int, int){
		m.read, m.read, m.read, m.write, m.writeRect, m.fill, m.copyInto, m.copyInto, m.launch, m.launch, m.mapping, m.migrate, m.order,
	}
	for range steps {
		m.at = m.IntN(len(m.queues))
		actions[m.IntN(len(actions))](m.pick())
		m.openGates(m.IntN(20))
	}
	for _, v := range m.views {
		m.at = m.IntN(len(m.queues))
		m.read(v, 0, len(v.bytes))
	}
	m.openGates(0)
	for _, q := range m.queues {
		m.ok(q.Finish())
	}
	for _, check := range m.checks {
		check()
	}
}

func playModel(t *testing.T, r *rig) {
	kernel := r.kernel(modelSource, "")
	for seed := range uint64(25) {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			own := *r
			own.TB = t
			newModel(&own, kernel, seed).play(200)
		})
	}
}

func TestRandomCommandsMatchASequentialModel(t *testing.T) {
	t.Run("host", func(t *testing.T) { playModel(t, newRig(t, host)) })
	t.Run("mixed", func(t *testing.T) { playModel(t, newRig(t, host, separate, separate)) })
	t.Run("separate", func(t *testing.T) { playModel(t, newRig(t, separate, separate)) })
}

func TestCPUAndGPUShareAContext(t *testing.T) {
	if _, err := cl.Default().Devices(cl.DeviceTypeGPU); err != nil {
		t.Skip("this machine has no GPU")
	}
	playModel(t, realRig(t))
}
