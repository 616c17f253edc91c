package cl_test

import (
	"errors"
	"slices"
	"testing"

	"gocl/cl"
	"gocl/hw"
	"gocl/hw/fake"
)

// recorder gives a device the ability to record, and counts the use of it.
type recorder struct {
	*fake.Device
	steps            []func(hw.Queue) error
	replays, unfreed int
}

// capture is the queue that a recorder gives out.
type capture struct {
	hw.Queue
	*recorder
}

func (r *recorder) Capture(submit func(hw.Queue) error) (hw.Recording, error) {
	r.unfreed++
	return r, submit(capture{recorder: r})
}

func (c capture) Close() error { return nil }

func (c capture) Launch(l *hw.Launch) error {
	kept := *l
	kept.Arguments = slices.Clone(l.Arguments)
	c.steps = append(c.steps, func(q hw.Queue) error { return q.Launch(&kept) })
	return nil
}

func (r *recorder) Replay(q hw.Queue) (err error) {
	r.replays++
	for i := 0; i < len(r.steps) && err == nil; i++ {
		err = r.steps[i](q)
	}
	return err
}

func (r *recorder) Close() error {
	r.unfreed--
	return nil
}

func TestCommandBuffersKeepTheirArgumentsAndFollowTheData(t *testing.T) {
	fakes := newRig(t, host, separate).fakes
	recording := &recorder{Device: fakes[1]}
	r := &rig{TB: t}
	r.open(cl.NewPlatform(fakes[0], recording), cl.DeviceTypeAll)
	m := bufferOf(r, []int32{0, 0, 0})
	k := r.kernel(`kernel void k(global int *x, int digit) { x += get_global_id(0); *x = 10 * *x + digit; }`, "-cl-std=CL3.0")
	var buffers []*cl.CommandBuffer
	for d := range r.devices {
		b, err := r.queue(d, 0).NewCommandBuffer(nil)
		r.ok(err)
		for i := range 2 {
			r.ok(k.SetArgs(m, int32(1+2*d+i)))
			r.ok(second(b.Launch(k, cl.NDRange{Global: []uint64{3}, Local: []uint64{2}}, nil)))
		}
		r.fails(second(b.Barrier([]cl.SyncPoint{3})), cl.InvalidSyncPointWaitListKHR)
		r.fails(b.Enqueue(nil, block), cl.InvalidOperation)
		r.ok(b.Finalize())
		r.fails(second(b.Barrier(nil)), cl.InvalidOperation)
		buffers = append(buffers, b)
	}
	for _, b := range slices.Repeat(buffers, 2) {
		r.ok(b.Enqueue(nil, block))
	}
	for _, b := range buffers {
		r.ok(b.Release())
	}
	got := contents[int32](r, r.queue(0, 0), m)
	if !slices.Equal(got, slices.Repeat([]int32{12341234}, 3)) || recording.replays != 2 || recording.unfreed != 0 {
		t.Errorf("got %d after %d replays, with %d recordings left", got, recording.replays, recording.unfreed)
	}
}

func TestAReleasedCommandBufferLetsItsObjectsGoUnasked(t *testing.T) {
	r := newRig(t, separate)
	b, err := r.queue(0, 0).NewCommandBuffer(nil)
	r.ok(err)
	m, err := r.NewBuffer(0, 4, cl.Data{}, nil)
	r.ok(err)
	destroyed := make(chan bool, 1)
	r.ok(m.AddDestructor(func() { destroyed <- true }))
	r.ok(second(b.Fill(m, cl.Slice([]byte{1}), 0, 4, nil)))
	r.ok(errors.Join(m.Release(), b.Finalize(), b.Enqueue(nil, cl.Sync{}), b.Release()))
	if !eventually(func() bool { return len(destroyed) > 0 }) {
		t.Error("the buffer's destructor was not called")
	}
}
