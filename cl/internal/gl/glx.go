package gl

import (
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/ebitengine/purego"

	"gocl/internal/dynlib"
)

// Xlib's functions are found through the library of GLX, which needs them.
var glxLibrary = sync.OnceValues(func() (*dynlib.Library, error) { return dynlib.Open("libGL.so.1", "libGLX.so.0") })

// GLX's numbers.
const (
	glxScreen        = 0x800C
	glxDrawableType  = 0x8010
	glxRGBAType      = 0x8014
	glxPbufferHeight = 0x8040
	glxPbufferWidth  = 0x8041
	glxPbufferBit    = 4
)

// glx uses the application's connection to the server, since drivers share objects only
// within one. It does so only to open and to close, while the application's thread waits.
type glx struct {
	*dynlib.Library
	current                   dynlib.Function
	display, context, surface uintptr
}

// displays has the contexts on each connection, which must close before it does.
var displays = struct {
	sync.Mutex
	contexts map[uintptr][]*Context
}{contexts: map[uintptr][]*Context{}}

var onCloseDisplay = sync.OnceValue(func() uintptr {
	return purego.NewCallback(func(display, _ uintptr) uintptr {
		displays.Lock()
		contexts := displays.contexts[display]
		delete(displays.contexts, display)
		displays.Unlock()
		for _, c := range contexts {
			c.Close()
		}
		return 0
	})
})

// ShareGLX returns a context in the share group of a GLXContext.
func ShareGLX(display, share uintptr) (*Context, error) {
	library, err := glxLibrary()
	if err != nil {
		return nil, err
	}
	x := &glx{Library: library, current: library.Optional("glXGetCurrentContext"), display: display}
	c, err := start(x, share)
	if err != nil {
		return nil, err
	}
	displays.Lock()
	defer displays.Unlock()
	if _, known := displays.contexts[display]; !known {
		// Xlib calls the newest extension first, so GLX is still whole then.
		if codes := x.call("XAddExtension", display); codes != 0 {
			x.call("XESetCloseDisplay", display, uintptr(**(**int32)(unsafe.Pointer(&codes))), onCloseDisplay())
		}
	}
	displays.contexts[display] = append(displays.contexts[display], c)
	return c, nil
}

//go:uintptrescapes
func (x *glx) call(name string, args ...uintptr) uintptr { return invoke(x.Optional(name), args...) }

// xErrors stands in for the process's handler, which by default exits.
var xErrors struct {
	sync.Mutex
	seen atomic.Bool
}

var onXError = sync.OnceValue(func() uintptr {
	return purego.NewCallback(func(_, _ uintptr) uintptr {
		xErrors.seen.Store(true)
		return 0
	})
})

// trapErrors reports whether f, and the server, met no error.
func (x *glx) trapErrors(f func() bool) bool {
	xErrors.Lock()
	defer xErrors.Unlock()
	x.call("XSync", x.display, 0) // the application's own errors go to its handler
	xErrors.seen.Store(false)
	previous := x.call("XSetErrorHandler", onXError())
	defer x.call("XSetErrorHandler", previous)
	ok := f()
	x.call("XSync", x.display, 0)
	return ok && !xErrors.seen.Load()
}

func (x *glx) open(share uintptr) (embedded bool, err error) {
	ok := x.trapErrors(func() bool {
		var screen, count uint32
		if uint32(x.call("glXQueryContext", x.display, share, glxScreen, uintptr(unsafe.Pointer(&screen)))) != 0 {
			return false
		}
		configs := x.call("glXChooseFBConfig", x.display, uintptr(screen),
			uintptr(unsafe.Pointer(&[]uint32{glxDrawableType, glxPbufferBit, 0}[0])), uintptr(unsafe.Pointer(&count)))
		if configs == 0 {
			return false
		}
		defer x.call("XFree", configs)
		config := **(**uintptr)(unsafe.Pointer(&configs))
		if x.context = x.call("glXCreateNewContext", x.display, config, glxRGBAType, share, 1); x.context == 0 {
			return false
		}
		x.surface = x.call("glXCreatePbuffer", x.display, config, uintptr(unsafe.Pointer(&[]uint32{glxPbufferWidth, 1, glxPbufferHeight, 1, 0}[0])))
		return uint32(x.call("glXMakeContextCurrent", x.display, x.surface, x.surface, x.context)) != 0
	})
	if !ok {
		return false, errors.New("GLX cannot make a context that shares objects with that one")
	}
	return false, nil
}

func (x *glx) close() {
	displays.Lock()
	if contexts, known := displays.contexts[x.display]; known {
		displays.contexts[x.display] = slices.DeleteFunc(contexts, func(c *Context) bool { return c.system == x })
	}
	displays.Unlock()
	if x.context != 0 {
		x.trapErrors(func() bool {
			x.call("glXMakeContextCurrent", x.display, 0, 0, 0)
			x.call("glXDestroyPbuffer", x.display, x.surface)
			x.call("glXDestroyContext", x.display, x.context)
			return true
		})
	}
}

func (x *glx) isCurrent() bool { return invoke(x.current) != 0 }

func (x *glx) procAddress(name *byte) uintptr {
	return x.call("glXGetProcAddressARB", uintptr(unsafe.Pointer(name)))
}
