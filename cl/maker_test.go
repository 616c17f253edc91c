package cl_test

import (
	"reflect"
	"strings"
	"testing"

	"gocl/cl"
	"gocl/hw"
	"gocl/hw/fake"
	"gocl/target"
)

func posingAs(maker hw.Maker, family string) fake.Options {
	return fake.Options{SeparateMemory: true, Adjust: func(info *hw.Info) {
		info.Target, _ = target.ForFamily(family)
		info.Name, info.Maker, info.PCI = "Card", maker, &hw.PCIAddress{Domain: 1, Bus: 2, Device: 3, Function: 4}
		info.Architecture = hw.Architecture{Major: 10, Minor: 3, RegistersPerGroup: 65536, CopyEngines: 2, MemoryBusBits: 256, Watchdog: true}
	}}
}

func TestDevicesNameTheirMakers(t *testing.T) {
	for extension, c := range map[string]struct {
		device  fake.Options
		answers map[uint32]any // nil for a query that must fail
	}{
		"cl_nv_device_attribute_query": {posingAs(hw.NVIDIA, "sm_103"), map[uint32]any{
			cl.DeviceVendor: "NVIDIA Corporation", cl.DeviceVendorID: uint32(0x10de),
			0x4000: uint32(10), 0x4001: uint32(3), 0x4002: uint32(65536), 0x4003: uint32(32), 0x4004: true, 0x4005: true, 0x4006: false,
			0x4007: uint32(2), 0x4008: uint32(2), 0x4009: uint32(28), 0x400A: uint32(1), cl.DeviceBoardNameAMD: nil,
		}},
		"cl_amd_device_attribute_query": {posingAs(hw.AMD, "gfx1030"), map[uint32]any{
			cl.DeviceVendor: "Advanced Micro Devices, Inc.", cl.DeviceVendorID: uint32(0x1002),
			0x4037: append(append([]byte{1}, make([]byte, 20)...), 2, 3, 4), 0x4038: "Card", 0x4040: uint32(4), 0x4041: uint32(32),
			0x4043: uint32(32), 0x4044: uint32(8), 0x404A: uint32(10), 0x404B: uint32(3), cl.DeviceWarpSizeNV: nil,
		}},
	} {
		d := newRig(t, c.device).devices[0]
		for query, want := range c.answers {
			if got, err := d.Info(query); !reflect.DeepEqual(got, want) || want == nil && cl.CodeOf(err) != cl.InvalidValue {
				t.Errorf("%s: query %#x gives %v, %v; want %v", extension, query, got, err, want)
			}
		}
		extensions, _ := d.Info(cl.DeviceExtensions)
		platform, _ := d.Info(cl.DevicePlatform)
		if name, _ := platform.(*cl.Platform).Info(cl.PlatformVendor); name != "gocl" || !strings.Contains(extensions.(string), extension) {
			t.Errorf("%s: the platform is %v, and the extensions are %v", extension, name, extensions)
		}
	}
}

// Programs map such a buffer once, and watch it for a kernel's progress.
func TestBuffersLocatedInTheHostAreNeverCopied(t *testing.T) {
	eachMemory(t, func(r *rig) {
		q := r.queue(0, 0)
		m, err := r.NewBufferNV(cl.MemCopyHostPtr, cl.MemLocationHostNV|cl.MemPinnedNV, 4, cl.Slice([]byte{1, 2, 3, 4}))
		keep(r, m, err)
		mapped, err := q.Map(m, cl.MapRead, 0, 4, block)
		r.ok(err)
		r.ok(q.Fill(m, cl.Slice([]byte{9}), 2, 2, cl.Sync{}))
		r.ok(q.Finish())
		if flags, _ := m.Info(cl.MemFlags); string(cl.View[byte](mapped)) != "\x01\x02\x09\x09" || flags != uint64(cl.MemCopyHostPtr) {
			r.Errorf("the mapping shows %v, and the flags are %v", cl.View[byte](mapped), flags)
		}
		r.ok(q.Unmap(m, mapped.Pointer(), block))

		for _, c := range []struct {
			flags, nvidia, size uint64
			want                cl.Code
		}{
			{0, 4, 8, cl.InvalidValue}, {cl.MemAllocHostPtr, 0, 8, cl.InvalidValue}, {cl.MemUseHostPtr, cl.MemPinnedNV, 8, cl.InvalidValue},
			{cl.MemCopyHostPtr, cl.MemLocationHostNV, 8, cl.InvalidHostPtr}, {0, cl.MemLocationHostNV, 0, cl.InvalidBufferSize},
		} {
			_, err := r.NewBufferNV(c.flags, c.nvidia, c.size, cl.Data{})
			r.fails(err, c.want)
		}
	})
}
