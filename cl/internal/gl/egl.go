package gl

import (
	"fmt"
	"sync"
	"unsafe"

	"gocl/internal/dynlib"
)

var eglLibrary = sync.OnceValues(func() (*dynlib.Library, error) { return dynlib.Open("libEGL.so.1") })

// EGL's numbers.
const (
	eglConfigID             = 0x3028
	eglNone                 = 0x3038
	eglContextClientType    = 0x3097
	eglContextClientVersion = 0x3098
	eglOpenGLESAPI          = 0x30A0
)

type egl struct {
	*dynlib.Library
	current          dynlib.Function
	display, context uintptr
}

// ShareEGL returns a context in the share group of an EGLContext.
func ShareEGL(display, share uintptr) (*Context, error) {
	library, err := eglLibrary()
	if err != nil {
		return nil, err
	}
	return start(&egl{Library: library, current: library.Optional("eglGetCurrentContext"), display: display}, share)
}

//go:uintptrescapes
func (e *egl) call(name string, args ...uintptr) uintptr { return invoke(e.Optional(name), args...) }

func (e *egl) failure(function string) error {
	return fmt.Errorf("%s gave EGL's error %#x", function, uint32(e.call("eglGetError")))
}

func (e *egl) open(share uintptr) (embedded bool, err error) {
	var api, configID, count uint32
	if uint32(e.call("eglQueryContext", e.display, share, eglContextClientType, uintptr(unsafe.Pointer(&api)))) == 0 {
		return false, e.failure("eglQueryContext")
	}
	e.call("eglQueryContext", e.display, share, eglConfigID, uintptr(unsafe.Pointer(&configID)))
	var config uintptr // none, if the application's context has none
	if configID != 0 {
		e.call("eglChooseConfig", e.display, uintptr(unsafe.Pointer(&[]uint32{eglConfigID, configID, eglNone}[0])),
			uintptr(unsafe.Pointer(&config)), 1, uintptr(unsafe.Pointer(&count)))
	}
	attributes := []uint32{eglNone}
	if embedded = api == eglOpenGLESAPI; embedded {
		attributes = []uint32{eglContextClientVersion, 3, eglNone}
	}
	e.call("eglBindAPI", uintptr(api))
	if e.context = e.call("eglCreateContext", e.display, config, share, uintptr(unsafe.Pointer(&attributes[0]))); e.context == 0 {
		return false, e.failure("eglCreateContext")
	}
	if uint32(e.call("eglMakeCurrent", e.display, 0, 0, e.context)) == 0 {
		return false, e.failure("eglMakeCurrent")
	}
	return embedded, nil
}

// close is harmless after eglTerminate, since a display's handle stays valid.
func (e *egl) close() {
	if e.context != 0 {
		e.call("eglMakeCurrent", e.display, 0, 0, 0)
		e.call("eglDestroyContext", e.display, e.context)
	}
	e.call("eglReleaseThread")
}

func (e *egl) isCurrent() bool { return invoke(e.current) != 0 }

func (e *egl) procAddress(name *byte) uintptr {
	return e.call("eglGetProcAddress", uintptr(unsafe.Pointer(name)))
}
