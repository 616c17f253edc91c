// Package levelzero tests the Level Zero driver through the real loader, with its
// validation layer on, against the stand-in driver in testdata.
//
// LD_LIBRARY_PATH chooses another loader. STANDIN_VENDORS, a folder of .icd
// files, has another OpenCL implementation than gocl read and run the SPIR-V.
package levelzero

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/ebitengine/purego"

	"gocl/cl"
	"gocl/hw"
	"gocl/hw/contract"
	"gocl/hw/discover"
	"gocl/internal/kerneltest"
	"gocl/internal/oracle"
	"gocl/tests/harness"
)

// The values of STANDIN_DEVICE. Those that end in a year behave like that year's driver.
const (
	oldSkylake = "1912 9.0.9 1 22"
	geminiLake = "3185 9.4.0 1 24"
	tigerLake  = "9a49 12.0.0 0"
	oldArc     = "56a0 12.55.8 0 24"
	arcG10     = "56a0 12.55.8 0"
	arcG11     = "56a5 12.56.5 0"
	pvc        = "0bd5 12.60.7 1"
	lunarLake  = "64a0 20.4.4 1"
)

// complaint matches what the stand-in prints when it is misused.
var complaint = regexp.MustCompile(`(?m)^stand-in:`)

func inChild() bool { return os.Getenv("STANDIN_DEVICE") != "" }

func TestMain(m *testing.M) {
	if inChild() {
		m.Run()
	} else {
		harness.Main(m)
	}
}

// environment has a program find the stand-in, as a device, and nothing else.
func environment(t *testing.T, device string) []string {
	oracle.File(t, "/usr/include/level_zero/ze_ddi.h", "libze-dev")
	return []string{
		"ZE_ENABLE_ALT_DRIVERS=" + harness.Built(t, "tests/libze_standin.so"), "STANDIN_DEVICE=" + device,
		"ZE_ENABLE_VALIDATION_LAYER=1", "ZE_ENABLE_PARAMETER_VALIDATION=1", "GOCL_DEVICES=levelzero",
		"STANDIN_LOG=" + filepath.Join(t.TempDir(), "notes"),
	}
}

// onStandIn runs a test in a process of its own, since a process finds its devices once.
// It returns what that printed if the test passed there.
func onStandIn(t *testing.T, device string, test func(*testing.T), settings ...string) (printed string) {
	t.Run(strings.ReplaceAll(device, " ", "_"), func(t *testing.T) {
		if inChild() {
			t.Cleanup(func() { expectNoLeak(t) })
			test(t)
			return
		}
		parts := strings.Split(t.Name(), "/")
		for i, part := range parts {
			parts[i] = "^" + regexp.QuoteMeta(part) + "$"
		}
		words := append(append(environment(t, device), settings...), os.Args[0], "-test.v", "-test.run", strings.Join(parts, "/"))
		out := harness.Run(t, words...)
		if strings.Contains(out, "--- SKIP: "+t.Name()+" ") {
			t.Skip(out)
		} else if !strings.Contains(out, "--- PASS: "+t.Name()+" ") || complaint.MatchString(out) {
			t.Fatal(out)
		}
		printed = out
	})
	return printed
}

func expectNoLeak(t *testing.T) {
	library, err := purego.Dlopen(os.Getenv("ZE_ENABLE_ALT_DRIVERS"), purego.RTLD_NOW)
	if err != nil {
		t.Fatal(err)
	}
	var leaks func() int32
	if purego.RegisterLibFunc(&leaks, library, "standinLeaks"); leaks() != 0 {
		t.Errorf("%d lists, modules, kernels or images are left", leaks())
	}
}

func theDevice(t *testing.T) hw.Device {
	result := discover.Results()[0]
	if result.Absence != nil {
		t.Fatal(result.Absence)
	}
	return result.Devices[0]
}

// driverLog returns the lines of STANDIN_LOG.
func driverLog() string {
	log, _ := os.ReadFile(os.Getenv("STANDIN_LOG"))
	return string(log)
}

func TestContract(t *testing.T) {
	for _, device := range []string{oldSkylake, pvc} {
		onStandIn(t, device, func(t *testing.T) { contract.Run(t, theDevice(t)) })
	}
}

func TestSelfTest(t *testing.T) {
	for device, want := range map[string]string{oldSkylake: "family skl,", arcG11: "family acm-g11,.*no double", "ffff 40.1.2 1": "family 40.1.2,"} {
		out := harness.Run(t, append(environment(t, device), harness.Built(t, "gocl"), "selftest")...)
		if !regexp.MustCompile(want).MatchString(out) || complaint.MatchString(out) {
			t.Errorf("want %q in\n%s", want, out)
		}
	}
}

func TestHostStillFindsItsNPU(t *testing.T) {
	onStandIn(t, lunarLake, func(t *testing.T) {
		theDevice(t)
		loader, err := purego.Dlopen("libze_loader.so.1", purego.RTLD_NOW)
		if err != nil {
			t.Fatal(err)
		}
		var drivers func(count *uint32, handles uintptr) uint32
		purego.RegisterLibFunc(&drivers, loader, "zeDriverGet")
		var count uint32
		if status := drivers(&count, 0); status != 0 || count != 2 {
			t.Errorf("the host finds %d drivers, with the status %#x", count, status)
		}
	})
}

func TestExactDivisionIsAskedFor(t *testing.T) {
	onStandIn(t, tigerLake, func(t *testing.T) {
		kerneltest.Each(t, func(d *kerneltest.Device) {
			const exact = "-cl-fp32-correctly-rounded-divide-sqrt"
			for _, options := range []string{"", exact} {
				d.Build("kernel void k(global float *x) { x[0] /= x[1]; }", options).Run("k", kerneltest.Items(1, 1), []float32{1, 3})
				if strings.Contains(driverLog(), exact) != (options != "") {
					d.Errorf("with %q, the modules are\n%s", options, driverLog())
				}
			}
		})
	})
}

func TestHangIsALostDevice(t *testing.T) {
	for _, device := range []string{oldSkylake, tigerLake} {
		onStandIn(t, device, expectLostDevice, "STANDIN_HANG=1")
	}
}

func expectLostDevice(t *testing.T) {
	context, err := cl.Default().NewContextFromType(cl.DeviceTypeGPU, nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	devices, _ := cl.Default().Devices(cl.DeviceTypeGPU)
	queue, _ := context.NewQueue(devices[0], nil)
	program, _ := context.NewProgram("kernel void k() {}")
	program.Build(nil, "")
	kernel, _ := program.NewKernel("k")
	var event *cl.Event
	if err := queue.Launch(kernel, kerneltest.Items(1, 1), cl.Sync{Event: &event}); err != nil {
		t.Fatal(err)
	}
	if cl.Wait(event) == nil {
		t.Error("the launch succeeded")
	}
	own, err := theDevice(t).NewQueue()
	if err != nil || !errors.Is(own.Finish(), hw.ErrDeviceLost) {
		t.Errorf("a new queue does not find the device lost: %v", err)
	}
	errors.Join(own.Close(), event.Release(), kernel.Release(), program.Release(), queue.Release(), context.Release())
}

func TestRefusedModuleGivesItsLog(t *testing.T) {
	onStandIn(t, pvc, func(t *testing.T) {
		device := theDevice(t)
		image := copyBufferImage(t, device)
		// This turns the first capability, Addresses, into one that nobody has.
		image.Code = bytes.Replace(image.Code, []byte{17, 0, 2, 0, 4, 0, 0, 0}, []byte{17, 0, 2, 0, 1, 0, 0, 0}, 1)
		_, err := device.Load(&image)
		if !errors.Is(err, hw.ErrInvalidImage) || !strings.Contains(err.Error(), "MODULE_BUILD_FAILURE") || !strings.Contains(err.Error(), "Shader") {
			t.Errorf("got %v", err)
		}
	}, "STANDIN_VENDORS="+os.Getenv("OCL_ICD_VENDORS"))
}
