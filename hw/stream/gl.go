package stream

import (
	"errors"

	"gocl/hw"
)

// GLVendor is a Vendor that can reach OpenGL's objects.
type GLVendor interface {
	// RegisterGL returns a resource for the other two.
	RegisterGL(*Context, *hw.GLObject) (uintptr, error)
	CopyGL(c *Context, stream, resource uintptr, o *hw.GLObject, plain hw.Address, toGL bool) error
	UnregisterGL(c *Context, resource uintptr) error
}

type glImport struct {
	*device
	object   hw.GLObject
	vendor   GLVendor
	resource uintptr
}

// ImportGL implements hw.GLImporter.
func (d *device) ImportGL(o hw.GLObject) (hw.GLImport, error) {
	vendor, ok := d.vendor.(GLVendor)
	if !ok {
		return nil, errors.ErrUnsupported
	}
	if err := d.open(); err != nil {
		return nil, err
	}
	resource, err := vendor.RegisterGL(d.context, &o)
	if err != nil {
		return nil, err
	}
	return &glImport{d, o, vendor, resource}, nil
}

func (g *glImport) Copy(on hw.Queue, plain hw.Address, toGL bool) error {
	q, ok := on.(*queue)
	if !ok || q.device != g.device {
		return errors.New("the queue is not one of this device's")
	}
	q.feeder.endBurst()
	defer q.noteWork()
	return g.vendor.CopyGL(g.context, q.stream, g.resource, &g.object, plain, toGL)
}

func (g *glImport) Close() error { return g.vendor.UnregisterGL(g.context, g.resource) }
