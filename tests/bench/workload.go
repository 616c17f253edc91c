package main

import (
	"embed"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"gocl/tests/opencl"
)

//go:embed kernels/*.cl
var kernelSources embed.FS

// A workload is one row of the report.
type workload struct {
	name    string
	prepare func(*job)
	// tolerance is the error allowed in an inexact result, as a share of its
	// size plus that of a typical one.
	tolerance float64
	// outliers is the share of results that may miss the tolerance, where a
	// last bit decides a branch.
	outliers float64
	// launches is set for the rows that have a floor.
	launches launchRow
}

func findWorkload(name string) workload {
	all := slices.Concat(kernelWorkloads(), mathsWorkloads(), peakWorkloads(), runtimeWorkloads())
	return all[slices.IndexFunc(all, func(w workload) bool { return w.name == name })]
}

// scale chooses among a workload's sizes.
type scale int

const (
	checkScale scale = iota
	cpuScale
	gpuScale
)

// A job is a workload made ready on one device. Its methods keep the first
// error and then do nothing, so that workloads read as plain descriptions.
type job struct {
	context opencl.Context
	queue   opencl.Queue
	name    string
	scale   scale
	spirv   string // a folder of modules to use in place of the sources
	options string // for the build

	err     error
	skipped bool // the device lacks something that the workload needs
	program *opencl.Program
	steps   []func() error
	// blocking says that the last step waits, so that a run needs no clFinish.
	blocking bool
	// operations is the number of measured operations in one run, if more than one.
	operations int
	outputs    []func() (output, error)
	owned      []interface{ Release() }
	random     randomSource
}

func (j *job) stopped() bool { return j.err != nil || j.skipped }

// size returns the one of three sizes that suits the job.
func (j *job) size(check, cpu, gpu int) int { return [...]int{check, cpu, gpu}[j.scale] }

func (j *job) needDoubles() { j.skipped = !j.context.Device.HasExtension("cl_khr_fp64") }

// create makes an object that lives as long as the job.
func create[T interface{ Release() }](j *job, construct func() (T, error)) (object T) {
	if j.stopped() {
		return object
	}
	if object, j.err = construct(); j.err == nil {
		j.owned = append(j.owned, object)
	}
	return object
}

func input[T any](j *job, data []T) opencl.Memory {
	return create(j, func() (opencl.Memory, error) { return j.context.BufferFrom(opencl.Bytes(data)) })
}

func (j *job) scratch(bytes int) opencl.Memory {
	buffer := create(j, func() (opencl.Memory, error) { return j.context.NewBuffer(bytes) })
	if !j.stopped() {
		j.err = j.queue.Fill(buffer, []byte{0}, bytes)
	}
	return buffer
}

// result makes a buffer of n zeros whose contents are checked after the first run.
func result[T number](j *job, n int) opencl.Memory {
	buffer := j.scratch(len(opencl.Bytes(make([]T, 1))) * n)
	j.outputs = append(j.outputs, func() (output, error) {
		data := make([]T, n)
		err := j.queue.Read(buffer, opencl.Bytes(data))
		return summarize(data), err
	})
	return buffer
}

func image[T any](j *job, format opencl.Format, side int, pixels []T) opencl.Memory {
	j.skipped = j.skipped || !j.context.Device.HasImages()
	return create(j, func() (opencl.Memory, error) { return j.context.ImageFrom(format, side, side, opencl.Bytes(pixels)) })
}

// resultImage is like result for a square image of four channels. Filtering is
// never exact.
func resultImage[T number](j *job, format opencl.Format, side int) opencl.Memory {
	pixels := make([]T, 4*side*side)
	target := image(j, format, side, pixels)
	j.outputs = append(j.outputs, func() (output, error) {
		err := j.queue.ReadImage(target, side, side, opencl.Bytes(pixels))
		return output{Sample: sample(pixels)}, err
	})
	return target
}

func (j *job) step(do func() error) { j.steps = append(j.steps, do) }

// kernel returns a new instance of the workload's kernel. An int argument is
// passed in 32 bits.
func (j *job) kernel(arguments ...any) opencl.Kernel {
	if j.program == nil {
		j.build(j.load)
	}
	kernel := create(j, func() (opencl.Kernel, error) { return j.program.NewKernel(j.name) })
	for i, argument := range arguments {
		if n, ok := argument.(int); ok {
			arguments[i] = int32(n)
		}
	}
	if !j.stopped() {
		j.err = kernel.SetArgs(arguments...)
	}
	return kernel
}

// useSource gives the job the kernel called name in source, in place of a file.
func (j *job) useSource(name, source string) {
	j.name = name
	j.build(func() (opencl.Program, error) { return j.context.ProgramFromSource(source) })
}

func (j *job) build(load func() (opencl.Program, error)) {
	program := create(j, load)
	j.program = &program
	if !j.stopped() {
		j.err = program.Build(j.options)
	}
}

func (j *job) load() (opencl.Program, error) {
	if j.spirv != "" {
		module, err := os.ReadFile(filepath.Join(j.spirv, j.name+".spv"))
		if err != nil {
			return opencl.Program{}, err
		}
		return j.context.ProgramFromIL(module)
	}
	source, err := kernelSources.ReadFile("kernels/" + j.name + ".cl")
	if err != nil {
		return opencl.Program{}, err
	}
	return j.context.ProgramFromSource(string(source))
}

// launch adds a launch of the workload's kernel to each run.
func (j *job) launch(global, local []int, arguments ...any) {
	kernel := j.kernel(arguments...)
	j.step(func() error { return j.queue.Launch(kernel, global, local) })
}

func (j *job) run() error {
	for _, step := range j.steps {
		if err := step(); err != nil {
			return err
		}
	}
	if j.blocking {
		return nil
	}
	return j.queue.Finish()
}

// firstRun runs the job once and returns its results.
func (j *job) firstRun() ([]output, error) {
	if j.stopped() {
		return nil, j.err
	}
	if err := j.run(); err != nil {
		return nil, err
	}
	outputs := make([]output, len(j.outputs))
	for i, read := range j.outputs {
		var err error
		if outputs[i], err = read(); err != nil {
			return nil, fmt.Errorf("result %d: %w", i, err)
		}
	}
	return outputs, nil
}

func (j *job) release() {
	for _, object := range slices.Backward(j.owned) {
		object.Release()
	}
	j.owned = nil
}
