// Package gl reaches the objects of an application's OpenGL context, under GLX or EGL.
//
// A [Context] is a context of gocl's own in the application's share group, and is
// current on a thread of its own. So it disturbs none of the application's state,
// and serves any thread. The libraries are loaded when the first one is made.
package gl

import (
	"errors"
	"fmt"
	"runtime"
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"

	"gocl/internal/contain"
	"gocl/internal/dynlib"
)

// windowSystem makes contexts. All methods but isCurrent are called on the context's thread.
type windowSystem interface {
	// open makes a context that shares objects with the application's, and makes it current.
	open(share uintptr) (embedded bool, err error)
	close()
	// isCurrent reports whether the calling thread has any context.
	isCurrent() bool
	procAddress(name *byte) uintptr
}

// Context serves one share group.
type Context struct {
	system windowSystem
	// embedded says that the API is OpenGL ES.
	embedded  bool
	functions sync.Map

	// mu is held while a job runs. jobs is nil once the context is closed.
	mu      sync.Mutex
	jobs    chan func() error
	results chan error
}

func start(system windowSystem, share uintptr) (*Context, error) {
	jobs := make(chan func() error)
	c := &Context{system: system, jobs: jobs, results: make(chan error)}
	contain.Go(func() {
		runtime.LockOSThread() // for good, so that the thread ends with the goroutine
		for job := range jobs {
			c.results <- contain.Call(job)
		}
	})
	err := c.Do(func() (err error) {
		dynlib.WithoutSignals(func() { c.embedded, err = system.open(share) })
		if err != nil {
			return err
		}
		c.call("glPixelStorei", packAlignment, 1)
		c.call("glPixelStorei", unpackAlignment, 1)
		if !c.embedded {
			c.call("glClampColor", clampReadColor, 0)
		}
		_ = c.check("") // OpenGL 2 has no such clamp
		return nil
	})
	if err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// Do runs a function with the context current.
func (c *Context) Do(job func() error) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.jobs == nil {
		return errors.New("the OpenGL context's display has been closed")
	}
	c.jobs <- job
	return <-c.results
}

// Close destroys the context. It may be called again.
func (c *Context) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.jobs != nil {
		c.jobs <- func() error { c.system.close(); return nil }
		<-c.results
		close(c.jobs)
		c.jobs = nil
	}
}

// CallerHasContext reports whether an OpenGL context is current on the calling thread.
func (c *Context) CallerHasContext() bool { return c.system.isCurrent() }

// FinishCaller waits for the work of the calling thread's OpenGL context, if it has one.
func (c *Context) FinishCaller() { c.onCaller("glFinish") }

func (c *Context) onCaller(function string) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if c.system.isCurrent() {
		c.call(function)
	}
}

// call calls a function of OpenGL, all of whose arguments are integers or pointers.
//
//go:uintptrescapes
func (c *Context) call(name string, args ...uintptr) uintptr {
	address, known := c.functions.Load(name)
	if !known {
		address = c.system.procAddress(&append([]byte(name), 0)[0])
		c.functions.Store(name, address)
	}
	return invoke(dynlib.Function{Name: name, Address: address.(uintptr)}, args...)
}

// invoke gives zero for an absent function.
//
//go:uintptrescapes
func invoke(f dynlib.Function, args ...uintptr) uintptr {
	if f.Address == 0 {
		return 0
	}
	result, _, _ := purego.SyscallN(f.Address, args...)
	return result
}

// integer calls a function that gives a GLint, or a new name, through its last argument.
func (c *Context) integer(name string, args ...uintptr) uintptr {
	result := new(uint32)
	var pinner runtime.Pinner
	defer pinner.Unpin()
	pinner.Pin(result)
	c.call(name, append(args, uintptr(unsafe.Pointer(result)))...)
	return uintptr(*result)
}

// remove calls a function such as glDeleteBuffers.
func (c *Context) remove(function string, name uintptr) {
	c.call(function, 1, uintptr(unsafe.Pointer(new(uint32(name)))))
}

// check returns the first error since the last check.
func (c *Context) check(what string) error {
	code := uint32(c.call("glGetError"))
	if code == 0 {
		return nil
	}
	// There is a flag for each kind of error, and a lost context never stops giving one.
	for i := 0; i < 8 && uint32(c.call("glGetError")) != 0; i++ {
	}
	return fmt.Errorf("%s gave OpenGL's error %#x", what, code)
}

// Fence returns a function that waits for one of the application's sync objects, which may then be deleted.
func (c *Context) Fence(sync uintptr) (wait func() error, err error) {
	c.onCaller("glFlush")
	var own uintptr
	err = c.Do(func() error {
		if uint8(c.call("glIsSync", sync)) == 0 {
			return fmt.Errorf("%#x is not a sync object of the share group", sync)
		}
		c.call("glWaitSync", sync, 0, timeoutIgnored)
		own = c.call("glFenceSync", syncGPUCommandsComplete, 0)
		return c.check("making a fence")
	})
	return func() (err error) {
		const slice = 1e6 // nanoseconds, after which other jobs get a turn
		for expired := true; expired && err == nil; {
			err = c.Do(func() error {
				if expired = uint32(c.call("glClientWaitSync", own, syncFlushCommands, slice)) == timeoutExpired; !expired {
					c.call("glDeleteSync", own)
				}
				return c.check("waiting for a fence")
			})
		}
		return err
	}, err
}
