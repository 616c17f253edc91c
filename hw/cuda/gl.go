package cuda

import (
	"errors"
	"unsafe"

	"gocl/hw"
	"gocl/hw/stream"
	"gocl/internal/dynlib"
)

// graphics is CUDA's interoperation with OpenGL.
type graphics struct {
	registerBuffer, registerImage, unregister stream.Function
	mapResources, unmapResources              stream.Function
	mappedPointer, mappedArray                stream.Function
}

// graphicsFunctions leaves registerBuffer absent unless there are all of them.
func graphicsFunctions(so dynlib.Library) graphics {
	so.Err = nil
	g := graphics{
		registerBuffer: so.Require("cuGraphicsGLRegisterBuffer"), registerImage: so.Require("cuGraphicsGLRegisterImage"),
		unregister: so.Require("cuGraphicsUnregisterResource"), mapResources: so.Require("cuGraphicsMapResources"),
		unmapResources: so.Require("cuGraphicsUnmapResources"), mappedPointer: so.Require("cuGraphicsResourceGetMappedPointer_v2"),
		mappedArray: so.Require("cuGraphicsSubResourceGetMappedArray"),
	}
	if so.Err != nil {
		return graphics{}
	}
	return g
}

const memoryTypeArray = 3

// RegisterGL implements stream.GLVendor.
func (g *gpu) RegisterGL(c *stream.Context, o *hw.GLObject) (uintptr, error) {
	switch {
	case g.registerBuffer.Address == 0:
		return 0, errors.ErrUnsupported
	case o.Target == 0:
		return c.Create(&g.registerBuffer, uintptr(o.Name), 0)
	}
	return c.Create(&g.registerImage, uintptr(o.Name), uintptr(o.Target), 0)
}

// UnregisterGL implements stream.GLVendor.
func (g *gpu) UnregisterGL(c *stream.Context, resource uintptr) error {
	return c.CallWithNumbers(&g.unregister, resource)
}

// MapGL implements stream.GLVendor. Mapping follows OpenGL's earlier work, and its later work follows unmapping.
func (g *gpu) MapGL(c *stream.Context, on, resource uintptr, take bool) error {
	f := &g.unmapResources
	if take {
		f = &g.mapResources
	}
	return c.Call(f, 1, uintptr(unsafe.Pointer(&resource)), on)
}

// CopyGL implements stream.GLVendor.
func (g *gpu) CopyGL(c *stream.Context, on, resource uintptr, o *hw.GLObject, plain hw.Address, toGL bool) (err error) {
	if o.Target == 0 {
		var size uintptr
		mapped, err := c.Create(&g.mappedPointer, uintptr(unsafe.Pointer(&size)), resource)
		if err != nil {
			return err
		}
		if uint64(size) < o.Offset+o.Size[0] {
			return errors.New("OpenGL's buffer has shrunk")
		}
		dst, src := uintptr(plain), mapped+uintptr(o.Offset)
		if toGL {
			dst, src = src, dst
		}
		return c.CallWithNumbers(&g.copyBytes, dst, src, uintptr(o.Size[0]), on)
	}
	for layer := uint64(0); layer < o.Size[2] && err == nil; layer++ {
		rows := copy2D{
			src:   copySide{memoryType: memoryTypeArray},
			dst:   copySide{memoryType: memoryTypeUnified, address: uint64(plain) + layer*o.Size[0]*o.Size[1], pitch: o.Size[0]},
			width: o.Size[0], height: o.Size[1],
		}
		if rows.src.array, err = c.Create(&g.mappedArray, resource, uintptr(o.FirstLayer)+uintptr(layer), uintptr(o.Level)); err != nil {
			return err
		}
		if toGL {
			rows.dst, rows.src = rows.src, rows.dst
		}
		err = c.Call(&g.copyRows, uintptr(unsafe.Pointer(&rows)), on)
	}
	return err
}
