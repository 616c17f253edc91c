package cl

import (
	"slices"

	"gocl/hw"
)

// Partition divides a device's compute units among new sub-devices. The
// properties are {DevicePartitionEqually, n} or {DevicePartitionByCounts, a, b, ...}.
func (d *Device) Partition(properties Properties) ([]*Device, error) {
	partitioner, ok := d.driver.(hw.Partitioner)
	if !ok || d.info.ComputeUnits == 1 {
		return nil, Errorf(InvalidValue, "%s supports no partition scheme", d.info.Name)
	}
	counts, scheme, err := d.partitionCounts(properties)
	if err != nil {
		return nil, err
	}
	var parts []*Device
	first := 0
	for _, count := range counts {
		driver, err := partitioner.Partition(first, int(count))
		if err != nil {
			releaseAll(parts)
			return nil, &Error{DevicePartitionFailed, err}
		}
		part := newDevice(d.platform, driver)
		part.root, part.parent, part.partition = d.root, d, scheme
		d.holdAgain()
		parts = append(parts, part)
		first += int(count)
	}
	return parts, nil
}

// partitionCounts returns each part's compute units, and the scheme as queries give it back.
func (d *Device) partitionCounts(p Properties) (counts, scheme []uint64, err error) {
	units := uint64(d.info.ComputeUnits)
	switch {
	case len(p) >= 2 && p[0] == DevicePartitionEqually:
		if p[1] == 0 || len(p) > 2 && p[2] != 0 {
			return nil, nil, Errorf(InvalidValue, "an equal partition takes one count above zero")
		}
		if p[1] > units {
			return nil, nil, Errorf(InvalidDevicePartitionCount, "parts of %d compute units exceed the device's %d", p[1], units)
		}
		if p[1] == units {
			return nil, nil, Errorf(DevicePartitionFailed, "a part of %d compute units would be the whole device", units)
		}
		return slices.Repeat([]uint64{p[1]}, int(units/p[1])), []uint64{p[0], p[1], 0}, nil
	case len(p) >= 1 && p[0] == DevicePartitionByCounts:
		counts = p[1:]
		if end := slices.Index(counts, DevicePartitionByCountsListEnd); end >= 0 {
			counts = counts[:end]
		}
		var total uint64
		for _, count := range counts {
			total = mulAdd(1, total, count)
		}
		if total == 0 || total > units {
			return nil, nil, Errorf(InvalidDevicePartitionCount, "the counts %d must add up to between 1 and %d", counts, units)
		}
		return counts, slices.Concat(p[:1+len(counts)], []uint64{0, 0}), nil
	}
	return nil, nil, Errorf(InvalidValue, "properties names no supported partition scheme")
}

// releaseAll undoes the creation of objects that the caller never sees.
func releaseAll[T interface{ Release() error }](objects []T) {
	for _, o := range objects {
		_ = o.Release() // each has its first reference
	}
}
