package stream

import (
	"errors"

	"gocl/hw"
)

// GLVendor is a Vendor that can reach OpenGL's objects.
type GLVendor interface {
	// RegisterGL returns a resource for the others.
	RegisterGL(*Context, *hw.GLObject) (uintptr, error)
	// MapGL takes a resource from OpenGL, for CopyGL, or gives it back.
	MapGL(c *Context, stream, resource uintptr, take bool) error
	CopyGL(c *Context, stream, resource uintptr, o *hw.GLObject, plain hw.Address, toGL bool) error
	UnregisterGL(c *Context, resource uintptr) error
}

type glImport struct {
	*device
	object   hw.GLObject
	vendor   GLVendor
	resource uintptr
	taken    bool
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
	return &glImport{d, o, vendor, resource, false}, nil
}

// submit has the object taken or not, and then calls then, unless it is nil.
func (g *glImport) submit(on hw.Queue, take bool, then func(stream uintptr) error) error {
	q, ok := on.(*queue)
	if !ok || q.device != g.device {
		return errors.New("the queue is not one of this device's")
	}
	q.feeder.endBurst()
	defer q.noteWork()
	if err := g.setTaken(q.stream, take); err != nil || then == nil {
		return err
	}
	return then(q.stream)
}

func (g *glImport) setTaken(stream uintptr, take bool) (err error) {
	if g.taken != take {
		if err = g.vendor.MapGL(g.context, stream, g.resource, take); err == nil {
			g.taken = take
		}
	}
	return err
}

func (g *glImport) Copy(on hw.Queue, plain hw.Address, toGL bool) error {
	return g.submit(on, true, func(stream uintptr) error {
		return g.vendor.CopyGL(g.context, stream, g.resource, &g.object, plain, toGL)
	})
}

func (g *glImport) Return(on hw.Queue) error { return g.submit(on, false, nil) }

func (g *glImport) Close() error {
	return errors.Join(g.setTaken(0, false), g.vendor.UnregisterGL(g.context, g.resource))
}
