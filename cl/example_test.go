package cl_test

import (
	"fmt"
	"log"

	"gocl/cl"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// Example scales a slice on the machine's best device.
func Example() {
	context := must(cl.Default().NewContextFromType(cl.DeviceTypeDefault, nil, nil))
	defer context.Release()
	queue := must(context.NewQueue(context.Devices()[0], nil))
	defer queue.Release()

	program := must(context.NewProgram(`
		kernel void scale(global float *x, float factor) { x[get_global_id(0)] *= factor; }`))
	defer program.Release()
	check(program.Build(nil, "")) // the error holds the build log
	kernel := must(program.NewKernel("scale"))
	defer kernel.Release()

	values := []float32{1, 2, 3, 4}
	data := cl.Slice(values)
	buffer := must(context.NewBuffer(cl.MemCopyHostPtr, data.Size(), data, nil))
	defer buffer.Release()

	check(kernel.SetArgs(buffer, float32(2.5)))
	check(queue.Launch(kernel, cl.NDRange{Global: []uint64{4}}, cl.Sync{}))
	check(queue.Read(buffer, 0, data, cl.Sync{Block: true}))
	fmt.Println(values)

	fmt.Println(kernel.SetArg(1, 2.5))
	// Output:
	// [2.5 5 7.5 10]
	// CL_INVALID_ARG_SIZE: argument 1 (float factor) of kernel scale does not take float64(2.5)
}
