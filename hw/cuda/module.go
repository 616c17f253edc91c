package cuda

import (
	"bytes"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"

	"gocl/hw"
	"gocl/hw/stream"
	"gocl/internal/dynlib"
	"gocl/target"
)

// cuModuleLoadDataEx compiles PTX under a lock that launches need too. From CUDA 12,
// cuLibraryLoadData makes the same code on any number of threads, while launches go on.
// cuLinkAddData does so in older releases too, but its code takes half as many registers again.

// libraries is the part of the API for that.
type libraries struct {
	loadLibrary, libraryModule, unloadLibrary stream.Function
	// owners has the library of each module that came from one.
	owners *sync.Map
}

func libraryFunctions(so *dynlib.Library) libraries {
	return libraries{so.Optional("cuLibraryLoadData"), so.Optional("cuLibraryGetModule"), so.Optional("cuLibraryUnload"), new(sync.Map)}
}

// loadAsLibrary leaves it to the older call to explain a failure, or to do without libraries.
func (g *gpu) loadAsLibrary(c *stream.Context, text []byte) (module uintptr, ok bool) {
	var owner uintptr
	if g.loadLibrary.Address == 0 || c.Call(&g.loadLibrary, uintptr(unsafe.Pointer(&owner)), uintptr(unsafe.Pointer(&text[0]))) != nil {
		return 0, false
	}
	module, err := c.Create(&g.libraryModule, owner)
	if err != nil {
		_ = c.Call(&g.unloadLibrary, owner) // a device that has failed says so again in the older call
		return 0, false
	}
	g.owners.Store(module, owner)
	return module, true
}

// UnloadModule implements stream.Unloader.
func (g *gpu) UnloadModule(c *stream.Context, module uintptr) error {
	if owner, ok := g.owners.LoadAndDelete(module); ok {
		return c.Call(&g.unloadLibrary, owner.(uintptr))
	}
	return c.Call(&g.ModuleUnload, module)
}

// LoadModule gives inline assembly a second chance under the driver's newest PTX. The
// oldest comes first, since later versions also withdraw instructions.
func (g *gpu) LoadModule(c *stream.Context, image *target.Image) (uintptr, error) {
	module, err := g.compile(c, image.Code, image.Debug)
	if !image.Kernel.HasAssembly || !errors.Is(err, hw.ErrInvalidImage) {
		return module, err
	}
	release, unknown := g.Create(&g.driverVersion)
	if unknown != nil {
		return 0, err
	}
	_, body, _ := bytes.Cut(image.Code, []byte("\n"))
	return g.compile(c, fmt.Appendf(nil, ".version %s\n%s", newestPTX(int(release)), body), image.Debug)
}

// newestPTX takes a release of CUDA as the driver gives it: 12040 is 12.4.
func newestPTX(release int) string {
	major, minor := release/1000, release%1000/10
	switch {
	case major == 10:
		minor += 3
	case major == 12 && minor >= 6: // 12.6 brought no new version
		minor--
	}
	return fmt.Sprintf("%d.%d", major-4, minor)
}

func (g *gpu) compile(c *stream.Context, code []byte, hasLines bool) (uintptr, error) {
	const generateLineInfo = 13
	text, log := g.linkIfHuge(c, append(slices.Clip(code), 0)), make([]byte, 4096)
	count := uintptr(2)
	if hasLines {
		count++
	} else if module, ok := g.loadAsLibrary(c, text); ok {
		return module, nil
	}
	var pinner runtime.Pinner
	pinner.Pin(&log[0])
	defer pinner.Unpin()
	options := [...]uint32{jitErrorLogBuffer, jitErrorLogBufferSizeBytes, generateLineInfo}
	values := [len(options)]uintptr{uintptr(unsafe.Pointer(&log[0])), uintptr(len(log)), 1}
	module, err := c.Create(&g.loadModule, uintptr(unsafe.Pointer(&text[0])),
		count, uintptr(unsafe.Pointer(&options)), uintptr(unsafe.Pointer(&values)))
	if err != nil && log[0] != 0 {
		err = fmt.Errorf("%w\n%s", err, unix.ByteSliceToString(log))
	}
	return module, err
}
