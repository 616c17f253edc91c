package levelzero

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gocl/cl"
	"gocl/compiler"
	"gocl/compiler/binary"
	"gocl/compiler/options"
	"gocl/hw"
	"gocl/internal/kerneltest"
	"gocl/internal/oracle"
	"gocl/target"
)

const copyBuffer = `kernel void CopyBuffer(global const int *src, global int *dst, local int *tile, short add) {
	tile[get_local_id(0)] = src[get_global_id(0)];
	dst[get_global_id(0)] = tile[get_local_id(0)] + add;
}`

func copyBufferImage(t *testing.T, device hw.Device) target.Image {
	p, err := compiler.Build(compiler.Source{Text: []byte(copyBuffer)}, options.Options{}, device.Info().Target)
	if err != nil {
		t.Fatal(err)
	}
	image, err := p.Kernels[0].Image(target.Variant{})
	if err != nil {
		t.Fatal(err)
	}
	return *image
}

func runCopyBuffer(d *kerneltest.Device, data []byte) {
	dst := make([]int32, 6)
	r := cl.NDRange{Offset: []uint64{2}, Global: []uint64{4}, Local: []uint64{2}}
	d.Load(data).Run("CopyBuffer", r, []int32{1, 2, 3, 4, 5, 6}, dst, cl.LocalMemory(8), int16(-10))
	if !slices.Equal(dst, []int32{0, 0, -7, -6, -5, -4}) {
		d.Errorf("got %v", dst)
	}
}

// withoutSPIRV changes the type of each .spv section.
func withoutSPIRV(data []byte) []byte {
	return bytes.ReplaceAll(data, []byte{9, 0, 0, 0xff}, []byte{0x99, 0, 0, 0xff})
}

// intelBinaries has ocloc compile the kernel once, for this process and its children.
func intelBinaries(t *testing.T) (archive, legacy []byte) {
	if !inChild() {
		t.Setenv("OCLOC_OUTPUT", t.TempDir())
		dir := os.Getenv("OCLOC_OUTPUT")
		os.WriteFile(filepath.Join(dir, "archive"), oracle.Ocloc(t, []byte(copyBuffer), "skl,tgllp,acm-g10,pvc", "--format", "zebin"), 0o600)
		os.WriteFile(filepath.Join(dir, "legacy"), oracle.Ocloc(t, []byte(copyBuffer), "tgllp", "--format", "patchtokens"), 0o600)
	}
	archive, _ = os.ReadFile(filepath.Join(os.Getenv("OCLOC_OUTPUT"), "archive"))
	legacy, _ = os.ReadFile(filepath.Join(os.Getenv("OCLOC_OUTPUT"), "legacy"))
	return archive, legacy
}

func expectRefusal(d *kerneltest.Device, data []byte, families ...string) {
	_, status, err := d.Context.NewProgramWithBinaries([]*cl.Device{d.Device}, [][]byte{data})
	if cl.CodeOf(err) != cl.InvalidBinary || status[0] != cl.InvalidBinary {
		d.Fatalf("got %v and %v", err, status)
	}
	for _, family := range families {
		if !strings.Contains(err.Error(), family) {
			d.Errorf("%q does not name %s", err, family)
		}
	}
}

// expectSelection loads a binary with and without its SPIR-V. Native is the zebin that should run, or nil.
func expectSelection(d *kerneltest.Device, data, native []byte, offered ...string) {
	os.Remove(os.Getenv("STANDIN_LOG"))
	runCopyBuffer(d, data)
	want := "spirv "
	if native != nil {
		want = fmt.Sprintf("native %d ", len(native))
		d.Load(withoutSPIRV(data))
	} else {
		expectRefusal(d, withoutSPIRV(data), append(offered, theDevice(d.T).Info().Target.Family)...)
	}
	if !strings.HasPrefix(driverLog(), want) {
		d.Errorf("the binary for %v gave the module %q, want %q", offered, driverLog(), want)
	}
}

func TestBinariesAreSelectedRebuiltOrRefused(t *testing.T) {
	archive, legacy := intelBinaries(t)
	members, err := binary.DecodeIntel(archive)
	if err != nil {
		t.Fatal(err)
	}
	// This ocloc marks a zebin with its product alone, which acm-g10 and acm-g11 share.
	for device, runs := range map[string]string{oldSkylake: "skl", tigerLake: "tgllp", arcG10: "acm-g10", arcG11: "acm-g10", pvc: "pvc", lunarLake: ""} {
		onStandIn(t, device, func(t *testing.T) {
			kerneltest.Each(t, func(d *kerneltest.Device) {
				var best []byte
				for _, m := range members {
					var native []byte
					if m.Family() == runs {
						native, best = m.Data, m.Data
					}
					expectSelection(d, m.Data, native, m.Family())
				}
				expectSelection(d, archive, best, "skl", "tgllp", "acm-g10", "pvc")
				expectSelection(d, legacy, nil)
			})
		})
	}
	if !inChild() {
		kerneltest.Each(t, func(d *kerneltest.Device) {
			for _, data := range [][]byte{archive, legacy, members[1].Data, members[1].SPIRV} {
				runCopyBuffer(d, data)
				expectRefusal(d, data[:len(data)-8])
			}
		})
	}
}

func TestUnusableKernelSparesTheOthers(t *testing.T) {
	onStandIn(t, tigerLake, func(t *testing.T) {
		data := oracle.Ocloc(t, []byte("kernel void broken() {}\n"+copyBuffer), "tgllp", "--format", "zebin")
		data = bytes.Replace(data, []byte("simd_size:       32"), []byte("simd_size:       33"), 1)
		kerneltest.Each(t, func(d *kerneltest.Device) {
			runCopyBuffer(d, data)
			program, _, err := d.Context.NewProgramWithBinaries([]*cl.Device{d.Device}, [][]byte{data})
			d.Own(program, err)
			d.Check(program.Build(nil, ""))
			if kernel, err := program.NewKernel("broken"); kernel != nil || cl.CodeOf(err) != cl.InvalidKernel {
				d.Errorf("got %v, %v", kernel, err)
			}
		})
	})
}

func TestNativeCodePrints(t *testing.T) {
	out := onStandIn(t, tigerLake, func(t *testing.T) {
		data := oracle.Ocloc(t, []byte(`kernel void k(int n) { printf("native %d\n", n); }`), "tgllp", "--format", "zebin")
		kerneltest.Each(t, func(d *kerneltest.Device) { d.Load(data).Run("k", kerneltest.Items(1, 1), int32(42)) })
	})
	if out != "" && !strings.Contains(out, "native 42\n") {
		t.Errorf("nothing was printed in\n%s", out)
	}
}

func TestHostReachesTheVariablesOfNativeCode(t *testing.T) {
	onStandIn(t, tigerLake, func(t *testing.T) {
		const source = "global int first = 5, second = 7; kernel void k() { first += second++; }"
		data := oracle.Ocloc(t, []byte(source), "tgllp", "--format", "zebin", "-options", "-cl-std=CL2.0")
		kerneltest.Each(t, func(d *kerneltest.Device) {
			program, _, err := d.Context.NewProgramWithBinaries([]*cl.Device{d.Device}, [][]byte{data})
			d.Own(program, err)
			d.Check(program.Build(nil, ""))
			got := make([]int32, 2)
			d.Check(d.Queue.WriteVariable(program, "first", 0, cl.Slice([]int32{9}), blocking))
			d.Check(d.Queue.ReadVariable(program, "first", 0, cl.Slice(got[:1]), blocking))
			d.Check(d.Queue.ReadVariable(program, "second", 0, cl.Slice(got[1:]), blocking))
			if !slices.Equal(got, []int32{9, 7}) || !strings.HasPrefix(driverLog(), "native ") {
				d.Errorf("got %v from\n%s", got, driverLog())
			}
		})
	})
}
