package main

import (
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"gocl/tests/opencl"
)

// A worker is a child process that sees one implementation. It answers requests
// on two descriptors of its own, since kernels print to standard output.
const (
	workerArgument    = "worker"
	requestDescriptor = 3
	replyDescriptor   = 4
)

type action int

const (
	listDevices action = iota
	coldStart          // open Device, and run one small kernel
	prepare            // open Device if need be, and run Workload once
	timeRound          // time the prepared workload
)

type request struct {
	Action   action
	Device   int
	Workload string
	Scale    scale
	SPIRV    string
	CPUTime  bool
	// Floor names a GPU on which the CUDA driver API is to do the workload.
	Floor string
}

type reply struct {
	Error   string
	Devices []deviceInfo
	Skipped bool
	Outputs []output
	// Figures holds one time in seconds, or for coldStart those of coldRows.
	Figures []float64
}

type deviceInfo struct {
	Platform, Name, Driver string
	IsCPU                  bool
	Units                  int
}

type worker struct {
	context opencl.Context
	queue   opencl.Queue
	opened  bool
	job     *job
}

// serve answers requests until the parent closes the pipe.
func serve() {
	runtime.LockOSThread() // as in a C program, every call comes from one thread
	requests := gob.NewDecoder(os.NewFile(requestDescriptor, "requests"))
	replies := gob.NewEncoder(os.NewFile(replyDescriptor, "replies"))
	var w worker
	for {
		var r request
		if requests.Decode(&r) != nil {
			return
		}
		answer, err := w.answer(r)
		if err != nil {
			answer.Error = err.Error()
		}
		if replies.Encode(answer) != nil {
			return
		}
	}
}

func (w *worker) answer(r request) (reply, error) {
	switch r.Action {
	case listDevices:
		_, infos, err := allDevices()
		return reply{Devices: infos}, err
	case coldStart:
		return w.coldStart(r.Device)
	case prepare:
		if r.Floor != "" {
			return w.prepareFloor(r)
		}
		return w.prepare(r)
	default:
		return w.timeRound(r.CPUTime)
	}
}

func allDevices() (devices []opencl.Device, infos []deviceInfo, err error) {
	platforms, err := opencl.Platforms()
	for _, platform := range platforms {
		own, listErr := platform.Devices()
		err = errors.Join(err, listErr)
		for _, d := range own {
			devices = append(devices, d)
			infos = append(infos, deviceInfo{platform.Name(), d.Name(), d.DriverVersion(), d.IsCPU(), d.ComputeUnits()})
		}
	}
	return devices, infos, err
}

func (w *worker) open(index int) error {
	if w.opened {
		return nil
	}
	devices, _, err := allDevices()
	if err != nil || index >= len(devices) {
		return errors.Join(errors.New("the device has gone"), err)
	}
	if w.context, err = devices[index].NewContext(); err != nil {
		return err
	}
	w.queue, err = w.context.NewQueue()
	w.opened = err == nil
	return err
}

func (w *worker) coldStart(device int) (reply, error) {
	start := time.Now()
	if err := w.open(device); err != nil {
		return reply{}, err
	}
	opened := time.Now()
	if err := sourceToResult(w.context, w.queue); err != nil {
		return reply{}, err
	}
	built := time.Since(opened)
	peak, err := peakBytes()
	return reply{Figures: []float64{opened.Sub(start).Seconds(), built.Seconds(), peak}}, err
}

// peakBytes does not use getrusage, whose figure includes the parent's before exec.
func peakBytes() (float64, error) {
	status, err := os.ReadFile("/proc/self/status")
	if err != nil {
		return 0, err
	}
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	var kibibytes float64
	_, err = fmt.Sscan(rest, &kibibytes)
	return kibibytes * 1024, err
}

func (w *worker) prepare(r request) (reply, error) {
	if err := w.open(r.Device); err != nil {
		return reply{}, err
	}
	if w.job != nil {
		w.job.release()
	}
	w.job = &job{context: w.context, queue: w.queue, name: r.Workload, scale: r.Scale, spirv: r.SPIRV}
	findWorkload(r.Workload).prepare(w.job)
	outputs, err := w.job.firstRun()
	runtime.GC() // now, so that the inputs are not collected during a timing
	return reply{Skipped: w.job.skipped, Outputs: outputs}, err
}

func (w *worker) prepareFloor(r request) (_ reply, err error) {
	if w.job, err = floorJob(r.Floor, findWorkload(r.Workload).launches); err == nil {
		err = w.job.run()
	}
	return reply{}, err
}

// timeRound returns the median time of the runs that fit in a round.
func (w *worker) timeRound(cpuTime bool) (reply, error) {
	const round = 50 * time.Millisecond
	start := time.Now()
	clock := func() time.Duration { return time.Since(start) }
	if cpuTime {
		clock = processTime
	}
	var times []time.Duration
	for len(times) == 0 || time.Since(start) < round {
		before := clock()
		if err := w.job.run(); err != nil {
			return reply{}, err
		}
		times = append(times, clock()-before)
	}
	slices.Sort(times)
	return reply{Figures: []float64{times[(len(times)-1)/2].Seconds() / float64(max(w.job.operations, 1))}}, nil
}

func processTime() time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &now) // Linux always has this clock
	return time.Duration(now.Nano())
}
