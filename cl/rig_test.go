package cl_test

import (
	"errors"
	"testing"
	"time"

	"gocl/cl"
	"gocl/hw"
	"gocl/hw/fake"
)

// rig is a context on fake devices. It releases what a test keeps, and then checks that nothing has leaked.
type rig struct {
	testing.TB
	*cl.Context
	fakes    []*fake.Device
	devices  []*cl.Device
	messages chan string
}

var (
	host     = fake.Options{}
	separate = fake.Options{SeparateMemory: true}
	block    = cl.Sync{Block: true}
)

func newRig(t testing.TB, options ...fake.Options) *rig {
	r := &rig{TB: t, messages: make(chan string, 1000)}
	var drivers []hw.Device
	for _, o := range options {
		d, err := fake.New(o)
		if err != nil {
			t.Skip(err)
		}
		r.fakes, drivers = append(r.fakes, d), append(drivers, d)
	}
	t.Cleanup(r.checkLeaks)
	r.open(cl.NewPlatform(drivers...), cl.DeviceTypeAll)
	return r
}

// realRig has all the machine's devices.
func realRig(t testing.TB) *rig {
	r := &rig{TB: t, messages: make(chan string, 1000)}
	r.open(cl.Default(), cl.DeviceTypeAll)
	return r
}

func (r *rig) open(p *cl.Platform, types uint64) {
	context, err := p.NewContextFromType(types, nil, func(message string) { r.messages <- message })
	if errors.Is(err, cl.DeviceNotFound) {
		r.Skip(err)
	}
	r.Context = keep(r, context, err)
	r.devices = r.Devices()
}

// eachMemory is eachFake, and also runs the test on the machine's GPUs.
func eachMemory(t *testing.T, test func(*rig)) {
	eachFake(t, test)
	t.Run("GPU", func(t *testing.T) {
		r := &rig{TB: t, messages: make(chan string, 1000)}
		r.open(cl.Default(), cl.DeviceTypeGPU)
		test(r)
	})
}

// eachFake runs a test on a device in the host's memory, and on one with its own.
func eachFake(t *testing.T, test func(*rig)) {
	t.Run("host", func(t *testing.T) { test(newRig(t, host)) })
	t.Run("separate", func(t *testing.T) { test(newRig(t, separate)) })
}

func (r *rig) checkLeaks() {
	for _, d := range r.fakes {
		var live map[string]int
		if !eventually(func() bool {
			live = d.Counts().Live
			return len(live) == 0 || len(live) == 1 && live["queue"] == 1 // the device's own
		}) {
			r.Errorf("leaked: %v", live)
		}
	}
}

func eventually(condition func() bool) bool {
	for end := time.Now().Add(10 * time.Second); !condition(); time.Sleep(200 * time.Microsecond) {
		if time.Now().After(end) {
			return false
		}
	}
	return true
}

func keep[T interface{ Release() error }](r *rig, object T, err error) T {
	r.Helper()
	r.ok(err)
	r.Cleanup(func() { r.ok(object.Release()) })
	return object
}

func (r *rig) ok(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) fails(err error, want cl.Code) {
	r.Helper()
	if cl.CodeOf(err) != want {
		r.Errorf("got %v, want %v", err, want)
	}
}

func (r *rig) queue(device int, flags uint64) *cl.Queue {
	q, err := r.NewQueueWithFlags(r.devices[device], flags)
	return keep(r, q, err)
}

func (r *rig) buffer(size uint64) *cl.Mem {
	m, err := r.NewBuffer(0, size, cl.Data{}, nil)
	return keep(r, m, err)
}

func bufferOf[T any](r *rig, contents []T) *cl.Mem {
	m, err := r.NewBuffer(cl.MemCopyHostPtr, cl.Slice(contents).Size(), cl.Slice(contents), nil)
	return keep(r, m, err)
}

func contents[T any](r *rig, q *cl.Queue, m *cl.Mem) []T {
	r.Helper()
	bytes := make([]byte, m.Size())
	r.ok(q.Read(m, 0, cl.Slice(bytes), block))
	return cl.View[T](cl.Slice(bytes))
}

func (r *rig) gate() *cl.Event {
	e, err := r.NewUserEvent()
	return keep(r, e, err)
}

// event returns the event of the command that enqueue makes.
func (r *rig) event(enqueue func(cl.Sync) error, wait ...*cl.Event) *cl.Event {
	r.Helper()
	var e *cl.Event
	err := enqueue(cl.Sync{Wait: wait, Event: &e})
	return keep(r, e, err)
}

func (r *rig) program(source, options string) *cl.Program {
	r.Helper()
	p, err := r.NewProgram(source)
	keep(r, p, err)
	r.ok(p.Build(nil, options))
	return p
}

// kernel builds the kernel called k.
func (r *rig) kernel(source, options string, args ...any) *cl.Kernel {
	r.Helper()
	k, err := r.program(source, options).NewKernel("k")
	keep(r, k, err)
	r.ok(k.SetArgs(args...))
	return k
}

func filler(q *cl.Queue, m *cl.Mem, value byte) func(cl.Sync) error {
	return func(s cl.Sync) error { return q.Fill(m, cl.Slice([]byte{value}), 0, m.Size(), s) }
}

func items(n ...uint64) cl.NDRange { return cl.NDRange{Global: n} }

func second[T any](_ T, err error) error { return err }
