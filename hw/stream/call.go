package stream

/*
#cgo noescape launch
#cgo nocallback launch
#cgo noescape launch_early
#cgo nocallback launch_early
#cgo nocallback call
#include <stdint.h>

typedef uintptr_t word;

// Every vendor function takes integers and pointers only, and the C calling
// conventions let a function ignore surplus arguments.
typedef int (*function)(word, word, word, word, word, word, word, word, word, word, word);
typedef struct { word at[11]; } arguments;
typedef struct { word get, set, wanted; } binding;

// The vendors keep the current device per thread. Choosing ours, calling, and
// restoring the host's are one C call, since a goroutine may change threads between two.
static int call(binding b, word address, arguments a) {
	word previous = 0;
	int status = b.get ? ((int (*)(word *))b.get)(&previous) : 0;
	int switches = previous != b.wanted;
	if (!status && switches)
		status = ((int (*)(word))b.set)(b.wanted);
	if (status)
		return status;
	word *w = a.at;
	status = ((function)address)(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10]);
	int restored = switches ? ((int (*)(word))b.set)(previous) : 0;
	return status ? status : restored;
}

static int launch(binding b, word address, arguments a, void *block) {
	a.at[9] = (word)&block;
	return call(b, address, a);
}

// A CUlaunchAttribute and a CUlaunchConfig.
typedef struct { uint64_t id; int value[16]; } attribute;
typedef struct { unsigned sizes[7]; word stream; attribute *attributes; unsigned count; } configuration;

// launch_early takes launch's arguments to cuLaunchKernelEx, and lets the kernel start before its predecessor ends.
static int launch_early(binding b, word address, arguments a, void *block) {
	enum { programmatic_stream_serialization = 6 };
	attribute early = {programmatic_stream_serialization, {1}};
	configuration c = {.stream = a.at[8], .attributes = &early, .count = 1};
	for (int i = 0; i < 7; i++)
		c.sizes[i] = a.at[1 + i];
	return call(b, address, (arguments){{(word)&c, a.at[0], (word)&block}});
}
*/
import "C"

import (
	"unsafe"

	"gocl/hw"
)

// Context calls a vendor's functions, with one device current or with none.
type Context struct {
	api     *API
	binding C.binding
}

// Unbound returns a context for the functions that need no current device.
func (api *API) Unbound() *Context { return &Context{api: api} }

// bound returns a context in which SetCurrent has been given current.
func (api *API) bound(current uintptr) *Context {
	return &Context{api, C.binding{C.word(api.GetCurrent.Address), C.word(api.SetCurrent.Address), C.word(current)}}
}

func (c *Context) status(f *Function, args ...uintptr) Status {
	var words C.arguments
	for i, arg := range args {
		words.at[i] = C.word(arg)
	}
	return Status(C.call(c.binding, C.word(f.Address), words))
}

// CallWithNumbers is Call for arguments that hold no Go pointer, and allocates nothing.
func (c *Context) CallWithNumbers(f *Function, args ...uintptr) error {
	return c.api.check(f, c.status(f, args...))
}

// Call calls a function. A Go pointer must be converted within the call's argument list.
//
//go:uintptrescapes
func (c *Context) Call(f *Function, args ...uintptr) error { return c.CallWithNumbers(f, args...) }

// Create calls a function that gives a handle, or a number, through its first argument.
//
//go:uintptrescapes
func (c *Context) Create(f *Function, args ...uintptr) (uintptr, error) {
	var handle uintptr
	var rest [4]uintptr
	copy(rest[:], args)
	err := c.Call(f, uintptr(unsafe.Pointer(&handle)), rest[0], rest[1], rest[2], rest[3])
	return handle, err
}

func (c *Context) launch(stream, function uintptr, l *hw.Launch, sharedBytes uint32, early bool) error {
	words := C.arguments{[11]C.word{
		C.word(function),
		C.word(l.Groups[0]), C.word(l.Groups[1]), C.word(l.Groups[2]),
		C.word(l.GroupSize[0]), C.word(l.GroupSize[1]), C.word(l.GroupSize[2]),
		C.word(sharedBytes), C.word(stream),
	}}
	if f := &c.api.LaunchEarly; early && f.Address != 0 {
		return c.api.check(f, Status(C.launch_early(c.binding, C.word(f.Address), words, unsafe.Pointer(&l.Arguments[0]))))
	}
	f := &c.api.LaunchKernel
	return c.api.check(f, Status(C.launch(c.binding, C.word(f.Address), words, unsafe.Pointer(&l.Arguments[0]))))
}
