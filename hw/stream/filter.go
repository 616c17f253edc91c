package stream

import "gocl/hw"

// FilterVendor is a Vendor with the methods of an hw.Filterer.
type FilterVendor interface {
	NewFilters(*Context, *hw.TextureDesc) (hw.Filters, error)
	FreeFilters(*Context, hw.Filters) error
}

// NewFilters implements hw.Filterer.
func (d *device) NewFilters(desc *hw.TextureDesc) (hw.Filters, error) {
	if vendor, ok := d.vendor.(FilterVendor); ok {
		return vendor.NewFilters(d.context, desc)
	}
	return hw.Filters{}, hw.ErrNoSuchTexture
}

// FreeFilters implements hw.Filterer.
func (d *device) FreeFilters(filters hw.Filters) error {
	if vendor, ok := d.vendor.(FilterVendor); ok {
		return vendor.FreeFilters(d.context, filters)
	}
	return nil
}
