package stream_test

import (
	"bytes"
	"errors"
	"testing"

	"gocl/hw"
	"gocl/internal/dynlib"
)

func TestCUDAReachesOpenGLAndHasPriorities(t *testing.T) {
	v := vendors[0]
	library := buildStandIn(t, v)
	device := must(v.driver(library).Devices())[0]
	r := &rig{t, v, device, must(device.(hw.Prioritizer).NewPriorityQueue(hw.HighPriority)), must(dynlib.Open(library))}
	if priority := ask(r.library, "standin_priority"); priority != -1 {
		t.Errorf("the urgent stream has priority %d", priority)
	}
	const size = 2 * 4 * 32
	for _, object := range []hw.GLObject{
		{Name: 7, Offset: 128, Size: [3]uint64{size, 1, 1}},
		{Target: 0x8C1A, Name: 7, Level: 1, FirstLayer: 1, Size: [3]uint64{32, 4, 2}},
	} {
		sent, from := r.pageable(size)
		got, to := r.pageable(size)
		for i := range sent {
			sent[i] = byte(i)
		}
		shared := must(device.(hw.GLImporter).ImportGL(object))
		there, back := hw.Side{Address: r.allocate(hw.DeviceMemory, size)}, hw.Side{Address: r.allocate(hw.DeviceMemory, size)}
		r.ok(errors.Join(r.queue.Copy(linear(there, from, size)), shared.Copy(r.queue, there.Address, true),
			shared.Copy(r.queue, back.Address, false), shared.Return(r.queue), r.queue.Copy(linear(to, back, size)), r.queue.Finish(), shared.Close()))
		if !bytes.Equal(got, sent) {
			t.Errorf("target %#x gave back % x", object.Target, got)
		}
	}
	r.ok(r.queue.Close())
}
