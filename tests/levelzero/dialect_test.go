package levelzero

import (
	"os"
	"slices"
	"strings"
	"testing"

	"gocl/cl"
	"gocl/internal/kerneltest"
)

func TestDeviceSaysWhichOfIntelsItIs(t *testing.T) {
	const dp4a, dpas = cl.DeviceFeatureFlagDP4AIntel, cl.DeviceFeatureFlagDPASIntel
	for device, want := range map[string]struct {
		id, ip   uint32
		features uint64
	}{oldSkylake: {0x1912, 9<<22 | 9, 0}, tigerLake: {0x9a49, 12 << 22, dp4a}, lunarLake: {0x64a0, 20<<22 | 4<<14 | 4, dp4a | dpas}} {
		onStandIn(t, device, func(t *testing.T) {
			kerneltest.Each(t, func(d *kerneltest.Device) {
				for param, value := range map[uint32]any{
					cl.DeviceVendor: "Intel(R) Corporation", cl.DeviceVendorID: uint32(0x8086), cl.DeviceIDIntel: want.id,
					cl.DeviceIPVersionIntel: want.ip, cl.DeviceFeatureCapabilitiesIntel: want.features, cl.DeviceNumSlicesIntel: uint32(1),
					cl.DeviceNumSubSlicesPerSliceIntel: uint32(3), cl.DeviceNumEusPerSubSliceIntel: uint32(8), cl.DeviceNumThreadsPerEUIntel: uint32(7),
				} {
					if got, err := d.Device.Info(param); got != value {
						d.Errorf("%#x is %v (%v), want %v", param, got, err, value)
					}
				}
				extensions, _ := d.Device.Info(cl.DeviceExtensions)
				for _, name := range []string{"cl_intel_subgroup_matrix_multiply_accumulate", "cl_intel_bfloat16_conversions"} {
					if strings.Contains(extensions.(string), name) != (want.features&dpas != 0) {
						d.Errorf("%s is wrong in %s", name, extensions)
					}
				}
			})
		})
	}
}

func TestGPUWithout64BitAtomicsRefusesThemAndStillPrints(t *testing.T) {
	out := onStandIn(t, geminiLake, func(t *testing.T) {
		kerneltest.Each(t, func(d *kerneltest.Device) {
			program, err := d.Context.NewProgram("kernel void k(global long *a) { atom_inc(a); }")
			d.Own(program, err)
			err = program.Build(nil, "")
			log, _ := program.BuildInfo(d.Device, cl.ProgramBuildLog)
			extensions, _ := d.Device.Info(cl.DeviceExtensions)
			if cl.CodeOf(err) != cl.BuildProgramFailure || !strings.Contains(log.(string), "64-bit atomics") || strings.Contains(extensions.(string), "int64") {
				d.Errorf("got %v and %q, with %s", err, log, extensions)
			}
			pipes, _ := d.Device.Info(cl.DevicePipeSupport)
			queues, _ := d.Device.Info(cl.DeviceDeviceEnqueueCapabilities)
			if _, err := d.Context.NewPipe(0, 4, 4, nil); cl.CodeOf(err) != cl.InvalidOperation || pipes != false || queues != uint64(0) {
				d.Errorf("a pipe gave %v; the device reports %v for pipes, and %v for queues", err, pipes, queues)
			}
			d.Build(`kernel void k() { printf("item %d\n", (int)get_global_id(0)); }`, "").Run("k", kerneltest.Items(2, 1))
		})
	})
	if out != "" && (!strings.Contains(out, "item 0\n") || !strings.Contains(out, "item 1\n")) {
		t.Errorf("the lines are not in\n%s", out)
	}
}

// The GPU gets its own instructions, which the stand-in's executor reads back. The CPU has the portable forms from the start.
func TestNativeInstructionsAgreeWithPortableForms(t *testing.T) {
	for device, options := range map[string]string{arcG10: "-DSIZE=8 -DRUN=int", lunarLake: "-DSIZE=16 -DRUN=short"} {
		onStandIn(t, device, func(t *testing.T) {
			source, err := os.ReadFile("../../compiler/gpu/spirv/testdata/intel.cl")
			if err != nil {
				t.Fatal(err)
			}
			var onGPU []uint32
			kerneltest.Each(t, func(d *kerneltest.Device) {
				p, all := d.Build(string(source), options), []uint32(nil)
				for _, name := range []string{"blocks", "lanes", "matrices"} {
					in, out := make([]uint32, 4096), make([]uint32, 4096)
					for i := range in {
						in[i] = uint32(i) * 2654435761
					}
					p.Run(name, kerneltest.Items(32, 32), in, out)
					all = append(all, out...)
				}
				if onGPU == nil {
					onGPU = all
				} else if !slices.Equal(all, onGPU) || slices.Max(all) == 0 {
					d.Errorf("the GPU gave\n%x\nand the CPU\n%x", onGPU, all)
				}
			})
		}, "GOCL_DEVICES=levelzero,cpu", "STANDIN_VENDORS="+os.Getenv("OCL_ICD_VENDORS")) // Intel's CPU runtime has no matrices
	}
}
