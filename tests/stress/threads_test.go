// Package stress runs package cl under many threads.
package stress

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"sync"
	"testing"
	"time"

	"gocl/cl"
	"gocl/hw/discover"
	"gocl/hw/fake"
)

func TestMain(m *testing.M) {
	os.Setenv("GOCL_CACHE", "off")
	m.Run()
}

const source = `
	global int bias = 100;
	kernel void add(global int *data, int n) { data[get_global_id(0)] += n + bias; }`

// An application stops at its first error, and then releases all that it made.
type application struct {
	owned []interface{ Release() error }
}

type abort struct{ error }

func check(err error) {
	if err != nil {
		panic(abort{err})
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func own[T interface{ Release() error }](a *application, object T) T {
	a.owned = append(a.owned, object)
	return object
}

func (a *application) run(steps func()) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			stop, ok := cause.(abort)
			if !ok {
				panic(cause)
			}
			err = stop.error
		}
		for _, object := range slices.Backward(a.owned) {
			if failure := object.Release(); failure != nil {
				panic(failure)
			}
		}
	}()
	steps()
	return nil
}

var soak = flag.Duration("soak", time.Second, "how long TestThreadsShareEverything runs")

// TestThreadsShareEverything is meant for the race detector, with -soak 10m before a release.
func TestThreadsShareEverything(t *testing.T) {
	const threads = 32
	var shared application
	err := shared.run(func() {
		// The pretended GPU brings in what the CPU has no use for: migrations, and timelines for transfers.
		platform := cl.NewPlatform(append(discover.Devices(), must(fake.New(fake.Options{SeparateMemory: true})))...)
		devices := must(platform.Devices(cl.DeviceTypeAll))
		context := own(&shared, must(platform.NewContext(devices, nil, nil)))
		var queues []*cl.Queue
		for _, device := range devices {
			for _, flags := range []uint64{0, cl.QueueProfilingEnable, cl.QueueOutOfOrderExecModeEnable} {
				queues = append(queues, own(&shared, must(context.NewQueueWithFlags(device, flags))))
			}
		}
		program := own(&shared, must(context.NewProgram(source)))
		check(program.Build(nil, "-cl-std=CL3.0"))

		var running sync.WaitGroup
		end := time.Now().Add(*soak)
		for thread := range uint64(threads) {
			running.Go(func() {
				random := rand.New(rand.NewPCG(thread, 0))
				for round := 0; round < 3 || time.Now().Before(end) && !t.Failed(); round++ {
					var a application
					if err := a.run(func() { a.chain(random, context, program, queues) }); err != nil {
						t.Errorf("thread %d, round %d: %v", thread, round, err)
					}
				}
			})
		}
		running.Wait()
	})
	if err != nil {
		t.Fatal(err)
	}
}

// chain passes a buffer through launches on random queues, releasing things while they are in use.
func (a *application) chain(random *rand.Rand, context *cl.Context, program *cl.Program, queues []*cl.Queue) {
	if random.IntN(16) == 0 {
		program = own(a, must(context.NewProgram(source)))
		check(program.Build(nil, "-cl-std=CL3.0"))
	}
	if random.IntN(8) == 0 {
		device := must(queues[0].Info(cl.QueueDevice)).(*cl.Device)
		queues = append(slices.Clone(queues), own(a, must(context.NewQueue(device, nil))))
	}
	data := make([]int32, 1<<random.IntN(19))
	buffer := own(a, must(context.NewBuffer(cl.MemCopyHostPtr, uint64(4*len(data)), cl.Slice(data), nil)))
	gate := own(a, must(context.NewUserEvent()))
	last, want := gate, int32(0)
	var callbacks sync.WaitGroup
	for step := range 1 + random.IntN(5) {
		kernel, n := must(program.NewKernel("add")), random.Int32N(100)
		check(kernel.SetArgs(buffer, n))
		s := cl.Sync{Wait: []*cl.Event{last}, Event: &last}
		check(queues[random.IntN(len(queues))].Launch(kernel, cl.NDRange{Global: []uint64{uint64(len(data))}}, s))
		check(kernel.Release())
		own(a, last)
		if want += n + 100; random.IntN(4) == 0 {
			callbacks.Add(1)
			check(last.AddCallback(cl.Complete, func(int32) { callbacks.Done() }))
		}
		if step == 0 {
			check(gate.SetStatus(cl.Complete))
		}
		if random.IntN(8) == 0 {
			check(queues[random.IntN(len(queues))].Barrier(cl.Sync{}))
		}
	}
	check(queues[random.IntN(len(queues))].Read(buffer, 0, cl.Slice(data), cl.Sync{Wait: []*cl.Event{last}, Block: true}))
	callbacks.Wait()
	if i := slices.IndexFunc(data, func(n int32) bool { return n != want }); i >= 0 {
		check(fmt.Errorf("word %d of %d is %d, want %d", i, len(data), data[i], want))
	}
}
