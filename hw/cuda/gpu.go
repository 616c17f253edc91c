package cuda

import (
	"bytes"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"

	"gocl/hw"
	"gocl/hw/stream"
	"gocl/target"
)

// gpu is the stream.Vendor for one device.
type gpu struct {
	*library
	handle     uintptr
	capability int
	info       hw.Info
	// These bound the memory that textures can lie in.
	textureAlignment, pitchAlignment uint64
}

// Open takes the primary context, which any CUDA code in the host shares.
func (g *gpu) Open() (uintptr, error) { return g.Create(&g.retainPrimary, g.handle) }

func (g *gpu) Close() error { return g.Call(&g.releasePrimary, g.handle) }

// IsExclusive asks each time, since an administrator may change the mode.
func (g *gpu) IsExclusive() bool {
	mode, err := g.Create(&g.deviceAttribute, computeMode, g.handle)
	return err == nil && mode != 0
}

// Habits recognises Windows's driver model, which WSL2 has, by its lack of concurrent managed memory.
func (g *gpu) Habits() stream.Habits {
	return stream.Habits{InlineBytes: 32 << 10, Batches: !g.info.ConcurrentShared}
}

func (*gpu) PrepareShared(*stream.Context, uintptr, uint64) error { return nil }

func (g *gpu) Number() uintptr { return g.handle }

// Accepts takes earlier families too, since the code is PTX.
func (g *gpu) Accepts(family string) bool {
	number, ok := strings.CutPrefix(family, "sm_")
	capability, err := strconv.Atoi(number)
	return ok && err == nil && capability >= oldestCapability && capability <= g.capability
}

// LoadModule gives inline assembly a second chance under the driver's newest PTX. The
// oldest comes first, since later versions also withdraw instructions.
func (g *gpu) LoadModule(c *stream.Context, image *target.Image) (uintptr, error) {
	module, err := g.compile(c, image.Code)
	if !image.Kernel.HasAssembly || !errors.Is(err, hw.ErrInvalidImage) {
		return module, err
	}
	release, unknown := g.Create(&g.driverVersion)
	if unknown != nil {
		return 0, err
	}
	_, body, _ := bytes.Cut(image.Code, []byte("\n"))
	return g.compile(c, fmt.Appendf(nil, ".version %s\n%s", newestPTX(int(release)), body))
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

func (g *gpu) compile(c *stream.Context, code []byte) (uintptr, error) {
	text, log := append(slices.Clip(code), 0), make([]byte, 4096)
	var pinner runtime.Pinner
	pinner.Pin(&log[0])
	defer pinner.Unpin()
	options := [...]uint32{jitErrorLogBuffer, jitErrorLogBufferSizeBytes}
	values := [len(options)]uintptr{uintptr(unsafe.Pointer(&log[0])), uintptr(len(log))}
	module, err := c.Create(&g.loadModule, uintptr(unsafe.Pointer(&text[0])),
		uintptr(len(options)), uintptr(unsafe.Pointer(&options)), uintptr(unsafe.Pointer(&values)))
	if err != nil && log[0] != 0 {
		err = fmt.Errorf("%w\n%s", err, unix.ByteSliceToString(log))
	}
	return module, err
}

// PrepareKernel lifts the limit of 48 KiB on shared memory. Each launch still
// takes only what it asks for.
func (g *gpu) PrepareKernel(c *stream.Context, function uintptr, image *target.Image) (uint32, error) {
	static, err := c.Create(&g.getKernelAttribute, sharedSizeBytes, function)
	if err != nil {
		return 0, err
	}
	ahead := uint32(image.LocalBytes)
	if static > 0 {
		ahead = 0
	}
	return ahead, c.Call(&g.setKernelAttribute, function, maxDynamicSharedSizeBytes, uintptr(g.info.Target.MaxLocalBytes)-static)
}

func (g *gpu) Copy(c *stream.Context, on uintptr, r stream.Rows) error {
	if r.Count == 1 {
		return c.CallWithNumbers(&g.copyBytes, uintptr(r.Dst), uintptr(r.Src), uintptr(r.Width), on)
	}
	rows := copy2D{
		src:   copySide{memoryType: memoryTypeUnified, address: uint64(r.Src), pitch: r.SrcPitch},
		dst:   copySide{memoryType: memoryTypeUnified, address: uint64(r.Dst), pitch: r.DstPitch},
		width: r.Width, height: r.Count,
	}
	return c.Call(&g.copyRows, uintptr(unsafe.Pointer(&rows)), on)
}
