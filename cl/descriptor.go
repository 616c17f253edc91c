package cl

import (
	"errors"

	"gocl/hw"
	"gocl/target"
)

// descriptor is a target.ImageDescriptor for each level, in a device's memory.
type descriptor struct {
	address hw.Address
	filters hw.Filters
}

// descriptor returns the address of the image's descriptor in a space, where
// its pixels are at data. The caller holds no lock.
func (im *image) descriptor(c *Context, space int, data hw.Address) (hw.Address, error) {
	slot := &im.descriptors[space]
	if known := slot.Load(); known != nil {
		return known.address, nil
	}
	d := c.spaces[space]
	made := &descriptor{filters: im.newFilters(d, data)}
	var levels []target.ImageDescriptor
	for _, level := range append([]*image{im}, im.smaller...) {
		levels = append(levels, level.describe(data))
	}
	levels[0].Levels, levels[0].Filters = uint32(len(levels)), made.filters
	contents := View[byte](Slice(levels))
	var err error
	if made.address, err = c.allocate(d.driver, hw.DeviceMemory, uint64(len(contents))); err == nil {
		err = d.upload(made.address, contents)
	}
	if err != nil || !slot.CompareAndSwap(nil, made) {
		made.free(d)
	}
	if err != nil {
		return 0, err
	}
	return slot.Load().address, nil
}

func (im *image) describe(data hw.Address) target.ImageDescriptor {
	height, depth, layers := im.sizes()
	d := target.ImageDescriptor{
		Data: uint64(data) + im.box.offset, Order: im.Format.Order, ChannelType: im.Format.Type, PixelSize: uint32(im.pixelSize),
		Width: uint32(im.extent[0]), Height: uint32(max(height, 1)), Depth: uint32(max(depth, 1)), Layers: uint32(max(layers, 1)),
	}
	d.RowPitch, d.SlicePitch = im.pitches()
	return d
}

// newFilters returns zeros where kernels must filter the image themselves.
func (im *image) newFilters(d *Device, data hw.Address) hw.Filters {
	filterer, ok := d.driver.(hw.Filterer)
	if !ok || im.Type != MemObjectImage2D || im.Format.isPacked() {
		return hw.Filters{}
	}
	filters, err := filterer.NewFilters(im.textureDesc(data))
	if !errors.Is(err, hw.ErrNoSuchTexture) {
		logFailure("making an image's filters", err)
	}
	return filters
}

func (x *descriptor) free(d *Device) {
	d.free(x.address)
	if filterer, ok := d.driver.(hw.Filterer); ok {
		logFailure("freeing an image's filters", filterer.FreeFilters(x.filters))
	}
}
