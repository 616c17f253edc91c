package amdgpu_test

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"gocl/compiler"
	"gocl/compiler/gpu/amdgpu"
	"gocl/compiler/gpu/amdgpu/comgr"
	"gocl/compiler/options"
	"gocl/internal/kerneltest/sampler"
	"gocl/internal/oracle"
	"gocl/target"
)

var corpus = flag.String("corpus", "", "build the OpenCL C files that match this `pattern` for every family")

var families = []string{"gfx90a", "gfx1030", "gfx942", "gfx1100", "gfx900", "gfx950", "gfx1201"}

func forFamilies(t *testing.T, test func(t *testing.T, on *target.Target, turn int)) {
	if err := comgr.Available(); err != nil {
		oracle.Missing(t, "%v", err)
	}
	t.Setenv("GOCL_CACHE", "off")
	for turn, family := range families {
		t.Run(family, func(t *testing.T) { test(t, target.AMD(family), turn) })
	}
}

// packed returns a number as MessagePack, the format of a code object's metadata, does.
func packed(n int) string {
	switch {
	case n < 128:
		return string([]byte{byte(n)})
	case n < 256:
		return string([]byte{0xcc, byte(n)})
	}
	return string(binary.BigEndian.AppendUint16([]byte{0xcd}, uint16(n)))
}

func key(text string) string { return string(append([]byte{0xa0 + byte(len(text))}, text...)) }

// checkMetadata checks what HIP goes by when it copies the arguments and launches.
func checkMetadata(t *testing.T, on *target.Target, image *target.Image, err error) {
	t.Helper()
	if errors.Is(err, comgr.ErrUnknownFamily) {
		t.Skip(err)
	}
	if err != nil {
		t.Error(err)
		return
	}
	object, k := must(elf.NewFile(bytes.NewReader(image.Code))), image.Kernel
	metadata := string(must(object.Section(".note").Data()))
	const listOfOne, version4 = "\x91", 2
	for _, want := range []string{
		key(".args") + listOfOne,
		key(".offset") + packed(0) + key(".size") + packed(k.BlockSize) + key(".value_kind") + key("by_value"),
		key(".kernarg_segment_size") + packed(k.BlockSize),
		key(".wavefront_size") + packed(on.SubGroupSize),
		k.EntryName() + ".kd", "amdgcn-amd-amdhsa--" + on.Family,
	} {
		if !strings.Contains(metadata, want) {
			t.Errorf("%s: no %q in %q", k.Name, want, metadata)
		}
	}
	if object.ABIVersion != version4 || object.SectionByType(elf.SHT_RELA) != nil { //nolint:misspell // ELF names it so
		t.Errorf("%s: ABI version %d, or something is left for the loader to find", k.Name, object.ABIVersion)
	}
}

func TestEveryOperationCompiles(t *testing.T) {
	forFamilies(t, func(t *testing.T, on *target.Target, _ int) {
		image, err := amdgpu.Compile(sampler.Kernel(), on, target.Variant{})
		checkMetadata(t, on, image, err)
	})
}

// Version numbers alone are too coarse: comgr has been 3.0 since ROCm 6.4.
func TestIdentityNamesVersionAndFiles(t *testing.T) {
	if err := comgr.Available(); err != nil {
		oracle.Missing(t, "%v", err)
	}
	if id := comgr.Identity(); !regexp.MustCompile(`^comgr-[23]\.\d+(-[0-9a-f]+-[0-9a-f]+){1,2}$`).MatchString(id) {
		t.Errorf("the identity is %q", id)
	} else {
		t.Log(id)
	}
}

// The code must be the same but for the entry's name, which is a plain word.
func TestNamesAreNeverSyntax(t *testing.T) {
	plain, renamed := sampler.Kernel(), sampler.Renamed()
	entry := renamed.Kernel.EntryName()
	want := bytes.ReplaceAll(must(amdgpu.Text(plain, target.AMD("gfx90a"), target.Variant{})), []byte(plain.Kernel.EntryName()), []byte(entry))
	if got := must(amdgpu.Text(renamed, target.AMD("gfx90a"), target.Variant{})); !bytes.Equal(got, want) || !regexp.MustCompile(`^\w+$`).MatchString(entry) {
		t.Errorf("the entry is %q, in\n%.2000s", entry, got)
	}
}

// Without -corpus, the families share out the benchmark's kernels.
func TestKernelsBecomeCodeObjects(t *testing.T) {
	pattern, step := *corpus, 1
	if pattern == "" {
		pattern, step = "../../../tests/bench/kernels/*.cl", len(families)
	}
	files := must(filepath.Glob(pattern))
	forFamilies(t, func(t *testing.T, on *target.Target, turn int) {
		kernels := 0
		for i := turn % step; i < len(files); i += step {
			program, err := compiler.Build(compiler.Source{Name: files[i], Text: must(os.ReadFile(files[i]))}, options.Options{}, on)
			if err != nil {
				t.Error(err)
				continue
			}
			for _, k := range program.Kernels {
				image, err := k.Image(target.Variant{})
				checkMetadata(t, on, image, err)
				kernels++
			}
		}
		if t.Log(kernels, "kernels"); kernels == 0 {
			t.Errorf("no kernel in %s", pattern)
		}
	})
}
