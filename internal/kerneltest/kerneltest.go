// Package kerneltest runs OpenCL C in tests, through package cl, on every device that is present.
package kerneltest

import (
	"reflect"
	"testing"

	"gocl/cl"
)

// Device is a device, with a context and a queue that last as long as a test.
type Device struct {
	*testing.T
	Device  *cl.Device
	Context *cl.Context
	Queue   *cl.Queue
}

// Each runs a subtest on every device.
func Each(t *testing.T, test func(d *Device)) {
	t.Helper()
	devices, err := cl.Default().Devices(cl.DeviceTypeAll)
	if err != nil {
		t.Fatal(err)
	}
	for _, device := range devices {
		name, _ := device.Info(cl.DeviceName)
		t.Run(name.(string), func(t *testing.T) {
			d := &Device{T: t, Device: device}
			d.Context, err = cl.Default().NewContext([]*cl.Device{device}, nil, nil)
			d.Own(d.Context, err)
			d.Queue, err = d.Context.NewQueue(device, nil)
			d.Own(d.Queue, err)
			test(d)
		})
	}
}

// OnlyCPU skips the test on any other device.
func (d *Device) OnlyCPU(reason string) {
	if kind, _ := d.Device.Info(cl.DeviceType); kind != uint64(cl.DeviceTypeCPU) {
		d.Skip(reason)
	}
}

// Check ends the test if there is an error.
func (d *Device) Check(err error) {
	d.Helper()
	if err != nil {
		d.Fatal(err)
	}
}

// Own checks the making of an object, and releases it when the test ends.
func (d *Device) Own(object interface{ Release() error }, err error) {
	d.Helper()
	d.Check(err)
	d.Cleanup(func() { d.Check(object.Release()) })
}

// Program is a built program.
type Program struct {
	device  *Device
	program *cl.Program
}

// Build builds a program, or ends the test with the log.
func (d *Device) Build(source, options string) Program {
	d.Helper()
	program, err := d.Context.NewProgram(source)
	d.Own(program, err)
	return d.build(program, options)
}

// BuildIL is Build for SPIR-V.
func (d *Device) BuildIL(il []byte, options string) Program {
	d.Helper()
	program, err := d.Context.NewProgramWithIL(il)
	d.Own(program, err)
	return d.build(program, options)
}

// Load is Build for a program binary.
func (d *Device) Load(binary []byte) Program {
	d.Helper()
	program, _, err := d.Context.NewProgramWithBinaries([]*cl.Device{d.Device}, [][]byte{binary})
	d.Own(program, err)
	return d.build(program, "")
}

func (d *Device) build(program *cl.Program, options string) Program {
	d.Helper()
	if err := program.Build(nil, options); err != nil {
		log, _ := program.BuildInfo(d.Device, cl.ProgramBuildLog)
		d.Fatalf("%v\n%v", err, log)
	}
	return Program{d, program}
}

// Items is a range of one dimension. A group size of zero leaves the choice to the runtime.
func Items(count, groupSize int) cl.NDRange {
	r := cl.NDRange{Global: []uint64{uint64(count)}}
	if groupSize != 0 {
		r.Local = []uint64{uint64(groupSize)}
	}
	return r
}

// Kernel returns a kernel whose first arguments are set.
func (p Program) Kernel(name string, args ...any) *cl.Kernel {
	p.device.Helper()
	kernel, err := p.program.NewKernel(name)
	p.device.Own(kernel, err)
	p.device.Check(kernel.SetArgs(args...))
	return kernel
}

// Run runs a kernel and waits for it. A slice among the arguments is copied to
// a buffer and back; the others go to Kernel.SetArgs as they are.
func (p Program) Run(name string, r cl.NDRange, args ...any) {
	d := p.device
	d.Helper()
	values, hosts := make([]any, len(args)), make([]cl.Data, len(args))
	for i, arg := range args {
		values[i] = arg
		if slice := reflect.ValueOf(arg); slice.Kind() == reflect.Slice {
			hosts[i] = cl.Raw(slice.UnsafePointer(), uint64(slice.Len())*uint64(slice.Type().Elem().Size()))
			buffer, err := d.Context.NewBuffer(cl.MemCopyHostPtr, hosts[i].Size(), hosts[i], nil)
			d.Own(buffer, err)
			values[i] = buffer
		}
	}
	d.Check(d.Queue.Launch(p.Kernel(name, values...), r, cl.Sync{}))
	for i, host := range hosts {
		if host.Size() != 0 {
			d.Check(d.Queue.Read(values[i].(*cl.Mem), 0, host, cl.Sync{Block: true}))
		}
	}
	d.Check(d.Queue.Finish())
}
