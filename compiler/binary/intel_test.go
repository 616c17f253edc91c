package binary

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"gocl/internal/oracle"
	"gocl/target"
	"gocl/target/intel"
)

const zebinSource = `
	typedef struct { char c; float4 v; } record;
	global int counter;
	__attribute__((reqd_work_group_size(8, 2, 1)))
	kernel void k(global int *out, constant int *unused, local int *tile, record r, char c) { *out = r.c + c + counter++; }`

func zebin(t testing.TB) []byte {
	return oracle.Ocloc(t, []byte(zebinSource), "tgllp", "--format", "zebin", "-options", "-cl-std=CL2.0 -cl-finite-math-only")
}

func archiveOf(files ...archiveFile) []byte {
	data := []byte(archiveMagic)
	for _, file := range files {
		data = append(fmt.Appendf(data, "%-48s%-10d`\n", file.name, len(file.data)), file.data...)
		data = append(data, "\n"[:len(data)%2]...)
	}
	return data
}

func TestZebin(t *testing.T) {
	data := zebin(t)
	members, err := DecodeIntel(archiveOf(
		archiveFile{"//", []byte("other/\n64.12.0.0.with.a.long.name/\n")}, archiveFile{"pad_0/", []byte("x")}, archiveFile{"/7", data}))
	if err != nil {
		t.Fatal(err)
	}
	m := members.Native(intel.MakeIP(12, 0, 0))
	if m == nil || m.Family() != "tgllp" || !strings.Contains(m.Options, "-cl-finite-math-only") || len(m.SPIRV) == 0 {
		t.Fatalf("got %+v", m)
	}
	k := m.Zebin.Kernels[0]
	var args []string
	for _, a := range k.Args {
		args = append(args, fmt.Sprint(a.Name, " ", a.Kind, a.Size))
	}
	if want := []string{"out 1 8", "unused 2 8", "tile 3 8", "r 0 32", "c 0 1"}; !slices.Equal(args, want) {
		t.Errorf("the arguments are %q", args)
	}
	if len(m.Zebin.Kernels) != 1 || k.Unusable != nil || k.RequiredGroupSize != [3]uint32{8, 2, 1} ||
		!slices.Equal(m.Zebin.Variables, []target.Variable{{Name: "counter", Size: 4}}) {
		t.Errorf("got %+v", m.Zebin)
	}
	for n := 0; n < len(data); n += 97 {
		if _, err := DecodeIntel(data[:n]); err == nil {
			t.Errorf("the first %d bytes were accepted", n)
		}
	}
	if _, err := DecodeIntel(bytes.Replace(data, []byte("kernels:"), []byte("kernels]"), 1)); err == nil {
		t.Error("a damaged .ze_info was accepted")
	}
}

func TestRegistersAndWidthLimitAKernelsGroups(t *testing.T) {
	for _, c := range []struct{ simd, registers, items int }{
		{8, 128, 1024}, {8, 256, 512}, {16, 256, 512}, {32, 256, 1024}, {16, 192, 640}, {32, 512, 512}, {1, 128, 64},
	} {
		text := fmt.Sprintf("{version: '1.8', kernels: [{name: k, execution_env: {simd_size: %d, grf_count: %d}}]}", c.simd, c.registers)
		kernels, err := decodeZeInfo([]byte(text), func(string) bool { return true })
		if err != nil || kernels[0].MaxGroupItems != c.items || kernels[0].LockStep != c.simd || kernels[0].SubGroupSize != c.simd {
			t.Errorf("%+v gave %+v, %v", c, kernels, err)
		}
	}
}

func TestWhoRunsAZebin(t *testing.T) {
	g10, g11 := intel.MakeIP(12, 55, 8), intel.MakeIP(12, 56, 5)
	const fourToSix = flagCheckStepping | 4<<8 | 6<<16
	for i, c := range []struct {
		zebin        Zebin
		onG10, onG11 bool
	}{
		{Zebin{IP: g10}, true, true},
		{Zebin{IP: g11, Product: 1270}, false, true},
		{Zebin{Product: 1270}, true, true},
		{Zebin{Core: 0xc07}, true, true},
		{Zebin{Product: 1270, Core: 0xc08}, false, false},
		{Zebin{Product: 1270, flags: fourToSix}, false, true},
		{Zebin{}, false, false},
	} {
		if c.zebin.runsOn(g10) != c.onG10 || c.zebin.runsOn(g11) != c.onG11 {
			t.Errorf("case %d: %v, %v", i, c.zebin.runsOn(g10), c.zebin.runsOn(g11))
		}
	}
}

func TestOrderOfSelection(t *testing.T) {
	want := []string{"64.12.56.5", "64.dg2.5", "64.12.56.0", "64.dg2", "64.12.55.8", genericName, "64.12.5.0"}
	var members Members
	for _, name := range slices.Backward(want) {
		members = append(members, &Member{Name: name, SPIRV: []byte(name)})
	}
	var got []string
	for _, m := range members.Rebuildable(intel.MakeIP(12, 56, 5)) {
		got = append(got, m.Name)
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func FuzzIntel(f *testing.F) {
	data := zebin(f)
	f.Add(data)
	f.Add(archiveOf(archiveFile{"//", []byte("64.tgllp/\n")}, archiveFile{"/0", data}))
	f.Fuzz(func(t *testing.T, data []byte) {
		members, err := DecodeIntel(data)
		if err != nil {
			return
		}
		members.Families()
		m := members.Native(intel.MakeIP(12, 0, 0))
		if m == nil {
			return
		}
		for _, k := range m.Zebin.Kernels {
			for _, arg := range k.Args {
				if k.Unusable == nil && (arg.Size <= 0 || arg.Offset+arg.Size > k.BlockSize) {
					t.Errorf("%+v lies outside the block of %d bytes", arg, k.BlockSize)
				}
			}
		}
	})
}
