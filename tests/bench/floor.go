package main

import (
	"errors"
	"fmt"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"

	"gocl/hw/stream"
	"gocl/internal/dynlib"
)

// This file does the launch rows with NVIDIA's driver API alone, whose cost is the floor for a runtime on top of it.

// floorKernel is countSource.
const floorKernel = `.version 6.3
.target sm_60
.address_size 64
.visible .entry count(.param .u64 counts) {
	.reg .b64 %at;
	.reg .b32 %n;
	ld.param.u64 %at, [counts];
	mov.u32 %n, %tid.x;
	mad.wide.u32 %at, %n, 4, %at;
	ld.global.u32 %n, [%at];
	add.u32 %n, %n, 1;
	st.global.u32 [%at], %n;
	ret;
}` + "\x00"

// raceFloor sets the floor beside a subject that is an NVIDIA GPU, and returns the number of failures.
func raceFloor(subject *contender, o options) int {
	chosen := slices.ContainsFunc(launchWorkloads(), func(w workload) bool { return o.only.MatchString("runtime " + w.name) })
	if !chosen || o.check || subject.info.IsCPU {
		return 0
	}
	if _, found := openCUDA().device(subject.info.Name); !found {
		return 0
	}
	floor := &contender{label: "CUDA driver API", library: subject.library, info: subject.info, variant: true, floor: true}
	floor.info.Platform = "no OpenCL"
	contenders := []*contender{subject, floor}
	r := &race{options: o, contenders: contenders, table: &table{contenders}}
	defer r.stopAll()
	r.table.heading(false)
	r.section("runtime", launchWorkloads())
	return r.failures
}

// cuda calls the driver API. It keeps the first error and then does nothing.
type cuda struct {
	*stream.Context
	library *dynlib.Library
	err     error
}

func openCUDA() *cuda {
	api := &stream.API{StatusName: func(s stream.Status) string { return fmt.Sprint("error ", s) }}
	c := &cuda{Context: api.Unbound()}
	c.library, c.err = dynlib.Open("libcuda.so.1")
	c.call("cuInit", 0)
	return c
}

//go:uintptrescapes
func (c *cuda) call(name string, args ...uintptr) {
	if c.err != nil {
		return
	}
	if f := c.library.Require(name); c.library.Err != nil {
		c.err = c.library.Err
	} else {
		c.err = c.Call(&f, args...)
	}
}

//go:uintptrescapes
func (c *cuda) create(name string, first, second uintptr) (handle uintptr) {
	c.call(name, uintptr(unsafe.Pointer(&handle)), first, second)
	return handle
}

func (c *cuda) device(name string) (uintptr, bool) {
	for ordinal := range c.create("cuDeviceGetCount", 0, 0) {
		var text [256]byte
		device := c.create("cuDeviceGet", ordinal, 0)
		if c.call("cuDeviceGetName", uintptr(unsafe.Pointer(&text)), uintptr(len(text)), device); unix.ByteSliceToString(text[:]) == name {
			return device, true
		}
	}
	return 0, false
}

// floorJob makes a row ready on the calling thread. What it creates lasts as long as the worker.
func floorJob(deviceName string, row launchRow) (*job, error) {
	const items, nonBlocking, disableTiming = 64, 1, 2
	c := openCUDA()
	device, found := c.device(deviceName)
	if !found {
		return nil, errors.Join(errors.New("the device has gone"), c.err)
	}
	c.call("cuCtxSetCurrent", c.create("cuDevicePrimaryCtxRetain", device, 0))
	module := c.create("cuModuleLoadData", uintptr(unsafe.Pointer(unsafe.StringData(floorKernel))), 0)
	function := c.create("cuModuleGetFunction", module, uintptr(unsafe.Pointer(unsafe.StringData("count\x00"))))
	queue, event := c.create("cuStreamCreate", nonBlocking, 0), c.create("cuEventCreate", disableTiming, 0)
	counts := c.create("cuMemAlloc_v2", 4*items, 0)
	parameters := new(&counts)
	launch, record := c.library.Require("cuLaunchKernel"), c.library.Require("cuEventRecord")
	wait := c.library.Require("cuStreamSynchronize")

	j := &job{operations: row.count}
	for range row.count {
		j.step(func() error {
			err := c.Call(&launch, function, 1, 1, 1, items, 1, 1, 0, queue, uintptr(unsafe.Pointer(parameters)), 0)
			if err == nil && row.withEvents {
				err = c.Call(&record, event, queue)
			}
			return err
		})
	}
	j.wait(func() error { return c.Call(&wait, queue) })
	return j, errors.Join(c.err, c.library.Err)
}
