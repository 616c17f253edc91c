package main

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"gocl/tests/opencl"
)

// runtimeWorkloads lists the rows that time the runtime and not a kernel.
func runtimeWorkloads() []workload {
	rows := slices.Concat([]workload{
		{name: "source to result", prepare: func(j *job) { j.wait(func() error { return sourceToResult(j.context, j.queue) }) }},
	}, launchWorkloads(), []workload{
		{name: "launch in a command buffer", prepare: recordedLaunches},
		{name: "create, use, release 1 MiB", prepare: bufferLifetime},
		{name: "printf, 1 line", prepare: printLines(1)},
		{name: "printf, 4096 lines", prepare: printLines(4096)},
	})
	transfers := []struct {
		name    string
		prepare func(*job, int)
	}{{"write", write}, {"read", read}, {"copy", copyBuffer}, {"fill", fill}, {"map", mapBuffer}}
	sizes := []struct {
		name  string
		bytes int
	}{{"4 B", 4}, {"64 KiB", 64 << 10}, {"4 MiB", 4 << 20}, {"256 MiB", 256 << 20}}
	for _, transfer := range transfers {
		for _, size := range sizes {
			rows = append(rows, workload{name: transfer.name + " " + size.name, prepare: func(j *job) {
				transfer.prepare(j, j.size(min(size.bytes, 1<<20), size.bytes, size.bytes))
			}})
		}
	}
	for _, side := range []int{16, 2048} {
		rows = append(rows,
			workload{name: fmt.Sprintf("write image %dx%[1]d", side), prepare: imageTransfer(side, opencl.Queue.WriteImage)},
			workload{name: fmt.Sprintf("read image %dx%[1]d", side), prepare: imageTransfer(side, opencl.Queue.ReadImage)})
	}
	return rows
}

const batchSize = 1000

// launchRow is so many launches of a tiny kernel, and then a wait.
type launchRow struct {
	count      int
	withEvents bool
}

func launchWorkloads() []workload {
	row := func(name string, count int, withEvents bool) workload {
		return workload{name: name, prepare: launches(count, withEvents), launches: launchRow{count, withEvents}}
	}
	return []workload{row("launch and wait", 1, false), row("launch in a batch", batchSize, false), row("launch with an event", batchSize, true)}
}

// wait makes a blocking call the job's last step.
func (j *job) wait(do func() error) {
	j.step(do)
	j.blocking = true
}

// sourceToResult builds and runs a small kernel that no cache has seen.
func sourceToResult(context opencl.Context, queue opencl.Queue) error {
	const n = 1024
	salt := rand.Int32N(1 << 20)
	j := &job{context: context, queue: queue}
	defer j.release()
	j.useSource("scale", fmt.Sprintf(`
		__kernel void scale(__global float *data, float factor, int n) {
			int i = get_global_id(0);
			if (i < n)
				data[i] = factor * sqrt(data[i]) + %d.0f;
		}`, salt))
	data := make([]float32, n)
	buffer := input(j, data)
	j.launch(dims(n), nil, buffer, float32(2), n)
	j.wait(func() error { return queue.Read(buffer, opencl.Bytes(data)) })
	if _, err := j.firstRun(); err != nil {
		return err
	}
	if data[n-1] != float32(salt) {
		return fmt.Errorf("the kernel gave %v, not %v", data[n-1], salt)
	}
	return nil
}

const countSource = "__kernel void count(__global int *counts) { counts[get_global_id(0)] += 1; }"

func launches(count int, withEvents bool) func(*job) {
	return func(j *job) {
		j.useSource("count", countSource)
		kernel, global := j.kernel(result[int32](j, 64)), dims(64)
		j.operations = count
		for range count {
			j.step(func() error {
				if !withEvents {
					return j.queue.Launch(kernel, global, nil)
				}
				event, err := j.queue.LaunchWithEvent(kernel, global, nil)
				if err == nil {
					event.Release()
				}
				return err
			})
		}
	}
}

// recordedLaunches replays a batch, or enqueues it where there are no command buffers.
func recordedLaunches(j *job) {
	if !j.context.Device.HasExtension("cl_khr_command_buffer") {
		launches(batchSize, false)(j)
		return
	}
	j.useSource("count", countSource)
	kernel := j.kernel(result[int32](j, 64))
	j.operations = batchSize
	j.step(create(j, func() (opencl.CommandBuffer, error) {
		return j.context.RecordLaunches(j.queue, kernel, dims(64), batchSize)
	}).Enqueue)
}

func bufferLifetime(j *job) {
	j.useSource("count", countSource)
	kernel, global := j.kernel(), dims(64)
	j.wait(func() error {
		buffer, err := j.context.NewBuffer(1 << 20)
		if err != nil {
			return err
		}
		defer buffer.Release()
		if err := kernel.SetArg(0, buffer); err != nil {
			return err
		}
		if err := j.queue.Launch(kernel, global, nil); err != nil {
			return err
		}
		return j.queue.Finish()
	})
}

func printLines(n int) func(*job) {
	return func(j *job) {
		j.useSource("print", `__kernel void print(float x) { int i = get_global_id(0); printf("item %d has %f\n", i, i * x); }`)
		j.launch(dims(n), nil, float32(0.37))
	}
}

// pageable returns host memory whose pages exist.
func pageable(bytes int) []byte {
	data := make([]byte, bytes)
	for i := 0; i < bytes; i += 1021 {
		data[i] = byte(i + 1)
	}
	return data
}

func write(j *job, bytes int) {
	buffer, data := result[uint8](j, bytes), pageable(bytes)
	j.wait(func() error { return j.queue.Write(buffer, data) })
}

func read(j *job, bytes int) {
	buffer, data := j.written(bytes), make([]byte, bytes)
	j.wait(func() error { return j.queue.Read(buffer, data) })
	j.outputs = append(j.outputs, func() (output, error) { return summarize(data), nil })
}

// written returns a buffer that a command has put on the device, as a lazy
// runtime would not have one that was merely created from host memory.
func (j *job) written(bytes int) opencl.Memory {
	buffer := j.scratch(bytes)
	if !j.stopped() {
		j.err = j.queue.Copy(buffer, input(j, pageable(bytes)), bytes)
	}
	return buffer
}

func copyBuffer(j *job, bytes int) {
	to, from := result[uint8](j, bytes), j.written(bytes)
	j.step(func() error { return j.queue.Copy(to, from, bytes) })
}

func fill(j *job, bytes int) {
	buffer, pattern := result[uint8](j, bytes), []byte{1, 2, 3, 4}
	j.step(func() error { return j.queue.Fill(buffer, pattern, bytes) })
}

func mapBuffer(j *job, bytes int) {
	buffer := result[uint8](j, bytes)
	j.step(func() error {
		mapped, err := j.queue.Map(buffer, bytes)
		if err != nil {
			return err
		}
		mapped[bytes-1]++
		return j.queue.Unmap(buffer, mapped)
	})
}

func imageTransfer(side int, transfer func(opencl.Queue, opencl.Memory, int, int, []byte) error) func(*job) {
	return func(j *job) {
		target, pixels := resultImage[uint8](j, opencl.RGBA8, side), pageable(4*side*side)
		j.wait(func() error { return transfer(j.queue, target, side, side, pixels) })
	}
}
