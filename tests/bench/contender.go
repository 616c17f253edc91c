package main

import (
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"time"

	"gocl/tests/opencl"
)

// A contender is one device of one implementation, and the worker that drives it.
type contender struct {
	label   string
	library string
	device  int
	info    deviceInfo
	// variant marks gocl itself under other settings, which is no peer.
	variant bool
	env     []string
	spirv   string
	// floor marks the CUDA driver API, which does only the launch rows.
	floor bool

	process  *exec.Cmd
	vendors  string // the folder that the worker's loader reads
	pipes    [2]*os.File
	requests *gob.Encoder
	replies  *gob.Decoder
}

// patience bounds one request, so that a runtime that hangs costs one row.
const patience = 2 * time.Minute

// call sends a request, starting a worker if there is none.
func (c *contender) call(r request) (reply, error) {
	if c.process == nil {
		if err := c.start(); err != nil {
			c.stop()
			return reply{}, err
		}
	}
	r.Device, r.SPIRV = c.device, c.spirv
	if c.floor {
		r.Floor = c.info.Name
	}
	var answer reply
	err := errors.Join(c.pipes[1].SetReadDeadline(time.Now().Add(patience)), c.requests.Encode(r))
	if err == nil {
		err = c.replies.Decode(&answer)
	}
	if err != nil {
		c.stop()
		return reply{}, fmt.Errorf("the process died or hung: %w", err)
	}
	if answer.Error != "" {
		return answer, errors.New(answer.Error)
	}
	return answer, nil
}

func (c *contender) start() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	if c.vendors, err = os.MkdirTemp("", "gocl-bench-"); err != nil {
		return err
	}
	loader, err := opencl.OnlyLibraries(c.vendors, c.library)
	if err != nil {
		return err
	}
	noCaches := []string{"POCL_KERNEL_CACHE=0", "CUDA_CACHE_DISABLE=1", "NEO_CACHE_PERSISTENT=0", "GOCL_CACHE=off"}
	process := exec.Command(self, workerArgument)
	process.Env = slices.Concat(os.Environ(), loader, noCaches, c.env)
	process.Stderr = os.Stderr
	process.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	process.ExtraFiles = make([]*os.File, 2)
	defer closeAll(process.ExtraFiles)
	if process.ExtraFiles[0], c.pipes[0], err = os.Pipe(); err != nil {
		return err
	}
	if c.pipes[1], process.ExtraFiles[1], err = os.Pipe(); err != nil {
		return err
	}
	if err := process.Start(); err != nil {
		return err
	}
	c.process, c.requests, c.replies = process, gob.NewEncoder(c.pipes[0]), gob.NewDecoder(c.pipes[1])
	return nil
}

// stop ends the worker, if there is one. Nothing that fails here could be mended.
func (c *contender) stop() {
	closeAll(c.pipes[:])
	if c.process != nil {
		_ = c.process.Process.Kill()
		_ = c.process.Wait()
	}
	_ = os.RemoveAll(c.vendors)
	c.process, c.vendors = nil, ""
}

func closeAll(files []*os.File) {
	for _, file := range files {
		_ = file.Close() // a nil or closed file only gives an error
	}
}
