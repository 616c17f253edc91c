package enqueue_test

import (
	_ "embed"
	"slices"
	"strings"
	"testing"

	"gocl/cl"
	"gocl/internal/kerneltest"
)

//go:embed testdata/children.cl
var source string

var one = kerneltest.Items(1, 1)

func newQueue(d *kerneltest.Device, flags uint64) *cl.Queue {
	queue, err := d.Context.NewQueue(d.Device, cl.Properties{cl.QueueProperties, cl.QueueOnDevice | flags})
	d.Own(queue, err)
	return queue
}

func expect(d *kerneltest.Device, what string, got []int32, want ...int32) {
	d.Helper()
	if !slices.Equal(got[:len(want)], want) {
		d.Errorf("%s: got %v, want %v", what, got[:len(want)], want)
	}
}

func TestChildren(t *testing.T) {
	kerneltest.EachForm(t, source, func(d *kerneltest.Device, program kerneltest.Program) {
		out := make([]int32, 8)
		program.Run("mistakes", one, out)
		expect(d, "with no default queue", out[4:], -102)
		newQueue(d, cl.QueueOnDeviceDefault)

		program.Run("mistakes", one, out)
		expect(d, "mistakes", out, -160, -57, -51, -5, 0, 0, 0, 0)

		data := slices.Repeat([]int32{3}, 1000)
		program.Run("tree", one, data, int32(len(data)))
		expect(d, "tree", data, 3000)

		out = make([]int32, 3)
		program.Run("grids", kerneltest.Items(len(out), 0), out, newQueue(d, cl.QueueOutOfOrderExecModeEnable))
		const ids = 100*3*(1+2+3+4+5) + 10000*5*(2+3+4)
		expect(d, "grids", out, ids, ids+15*2, ids+15*4)

		d.Check(d.Context.SetDefaultDeviceQueue(d.Device, newQueue(d, cl.QueueProfilingEnable)))
		program.Run("gate", one, out, make([]uint64, 4))
		expect(d, "gate", out, 40, 1)
	})
}

func TestFullQueueLosesNothing(t *testing.T) {
	kerneltest.Each(t, func(d *kerneltest.Device) {
		const items = 140_000
		newQueue(d, cl.QueueOnDeviceDefault)
		counts := make([]int32, 3)
		d.Build(source, "-cl-std=CL2.0 -g").Run("flood", kerneltest.Items(items, 0), counts)
		if taken, refused, ran := counts[0], counts[1], counts[2]; taken+refused != items || refused == 0 || taken < 100_000 || ran != taken {
			d.Errorf("%d were taken and %d refused, and %d ran", taken, refused, ran)
		}
	})
}

func TestFailureOfAChildIsTheParents(t *testing.T) {
	for name, cause := range map[string]string{"never": "user event", "wild": "fault"} {
		kerneltest.Each(t, func(d *kerneltest.Device) {
			if name == "wild" {
				d.OnlyCPU("a fault costs a GPU its context")
			}
			newQueue(d, cl.QueueOnDeviceDefault)
			host := []int32{1}
			out, err := d.Context.NewBuffer(cl.MemCopyHostPtr, 4, cl.Slice(host), nil)
			d.Own(out, err)
			err = d.Queue.Launch(d.Build(source, "-cl-std=CL2.0").Kernel(name, out), one, cl.Sync{Block: true})
			if cl.CodeOf(err) != cl.OutOfResources || !strings.Contains(err.Error(), cause) || !strings.Contains(err.Error(), name) {
				d.Errorf("%s: got %v", name, err)
			}
			if d.Queue.Read(out, 0, cl.Slice(host), cl.Sync{Block: true}) == nil {
				d.Errorf("%s: its output passes for a result", name)
			}
		})
	}
}

func TestBlocksOfLinkedUnitsStayApart(t *testing.T) {
	kerneltest.Each(t, func(d *kerneltest.Device) {
		newQueue(d, cl.QueueOnDeviceDefault)
		var objects []*cl.Program
		for _, macros := range []string{"-DNAME=first -DVALUE=1", "-DNAME=second -DVALUE=2"} {
			object, err := d.Context.NewProgram(`static void start(global int *p) { enqueue_kernel(get_default_queue(), 0, ndrange_1D(1), ^{ *p = VALUE; }); }
				kernel void NAME(global int *p) { start(p); }`)
			d.Own(object, err)
			d.Check(object.Compile(nil, "-cl-std=CL3.0 "+macros, nil))
			objects = append(objects, object)
		}
		linked, err := d.Context.Link(nil, "", objects)
		d.Own(linked, err)
		if names, _ := linked.KernelNames(); !slices.Equal(names, []string{"first", "second"}) {
			d.Errorf("the program has the kernels %q", names)
		}
		loaded, out := d.Load(linked.Binaries()[0]), []int32{0}
		loaded.Run("first", one, out)
		expect(d, "first", out, 1)
		loaded.Run("second", one, out)
		expect(d, "second", out, 2)
	})
}
