// Package capture runs gocl on Intel's real Level Zero driver, in the mode in which that needs no GPU.
//
// The driver then checks and encodes every call and compiles every module, and writes the commands to a
// file. Nothing executes and every wait returns at once, so these tests check status codes, never results.
package capture

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gocl/cl"
	"gocl/internal/kerneltest"
	"gocl/tests/harness"
)

var (
	unstable = flag.String("unstable", "", "the `folder` into which scripts/unpack-unstable has put Intel's drivers; see docs/intel.md")
	long     = flag.Bool("long", false, "take all the benchmark's kernels, and make the long run 10,000 rounds")
)

// gpu is one that the driver pretends to have.
type gpu struct {
	family, driver string
	settings       []string
}

var withoutBindless = []string{"UseBindlessMode=0", "UseExternalAllocatorForSshAndDsh=0"} // which capturing lacks

var gpus = []gpu{
	{"skl", "libze_intel_gpu_legacy1.so.1", []string{"ProductFamilyOverride=skl"}},
	{"tgllp", "libze_intel_gpu.so.1", []string{"ProductFamilyOverride=tgllp", "HardwareInfoOverride=1x6x16"}},
	{"acm-g10", "libze_intel_gpu.so.1", append([]string{"ProductFamilyOverride=dg2", "HardwareInfoOverride=2x4x16"}, withoutBindless...)},
	{"bmg-g21", "libze_intel_gpu.so.1", append([]string{"ProductFamilyOverride=bmg", "HardwareInfoOverride=2x4x8"}, withoutBindless...)},
}

// The receiver must be 1, which writes a file. The others connect to a simulator.
var capturing = []string{"NEOReadDebugKeys=1", "SetCommandStreamReceiver=1", "UseAubStream=0", "AUBDumpCaptureFileName=" + os.DevNull}

// rig is the pretended GPU, with a context and a queue.
type rig struct {
	*kerneltest.Device
	family string
}

var checks = []struct {
	name string
	run  func(rig)
}{
	{"MemoryStaysFlat", testMemoryStaysFlat}, // first, since driver 24.35 writes out all memory at each launch
	{"Transfers", testTransfers}, {"Fills", testFills}, {"Events", testEvents}, {"Allocations", testAllocations},
	{"Arguments", testArguments}, {"Images", testImages}, {"Kernels", testKernels}, {"Dialect", testDialect},
	{"Binaries", testBinaries},
}

func TestDriverTakesEveryCall(t *testing.T) {
	if *unstable == "" {
		t.Skip("-unstable names the folder that has Intel's drivers")
	}
	for _, g := range gpus {
		t.Run(g.family, func(t *testing.T) {
			if os.Getenv("SetCommandStreamReceiver") == "" {
				g.runInChild(t)
				return
			}
			for _, check := range checks {
				t.Run(check.name, func(t *testing.T) {
					kerneltest.Each(t, func(d *kerneltest.Device) { check.run(rig{d, g.family}) })
				})
			}
		})
	}
}

// runInChild runs the test again in a process that has the driver, its settings and its C library.
func (g gpu) runInChild(t *testing.T) {
	levels := append(strings.Split(flag.Lookup("test.run").Value.String(), "/"), "")
	command := harness.Command(t, slices.Concat(capturing, g.settings, []string{
		"ZE_ENABLE_ALT_DRIVERS=" + filepath.Join(*unstable, "usr/lib/x86_64-linux-gnu", g.driver),
		"ZE_ENABLE_VALIDATION_LAYER=1", "ZE_ENABLE_PARAMETER_VALIDATION=1", "NEO_CACHE_PERSISTENT=0",
		"GOCL_DEVICES=levelzero", "GOCL_CACHE=off", "GOCL_JIT=wait",
		filepath.Join(*unstable, "run"), os.Args[0], "-test.v", "-unstable", *unstable, "-long=" + strconv.FormatBool(*long),
		"-test.run", t.Name() + "/" + levels[min(2, len(levels)-1)],
	})...)
	command.Dir = t.TempDir()
	command.Env = append(command.Env, "CHECKOUT="+harness.Checkout())
	if *long {
		command.Cancel = nil // go test's own limit applies
		command.WaitDelay = 0
	}
	out, err := command.CombinedOutput()
	if t.Logf("%s", out); err != nil || !strings.Contains(string(out), "--- PASS: "+t.Name()+" ") {
		t.Errorf("the child failed: %v", err)
	}
}

var (
	async    = cl.Sync{}
	blocking = cl.Sync{Block: true}
)

func (r rig) read(path string) string {
	text, err := os.ReadFile(path)
	r.Check(err)
	return string(text)
}

// source reads a file of the checkout.
func (r rig) source(path string) string { return r.read(filepath.Join(os.Getenv("CHECKOUT"), path)) }

func (r rig) buffer(size uint64) *cl.Mem {
	buffer, err := r.Context.NewBuffer(0, size, cl.Data{}, nil)
	r.Own(buffer, err)
	return buffer
}

// hostBytes returns memory that lasts until the queue has finished.
func (r rig) hostBytes(size uint64) cl.Data {
	memory := make([]byte, size)
	r.Cleanup(func() {
		r.Check(r.Queue.Finish())
		clear(memory)
	})
	return cl.Slice(memory)
}

// done checks that a command is taken, and that it completes: a driver's refusal may come only then.
func (r rig) done(enqueue func(cl.Sync) error) {
	r.Helper()
	var event *cl.Event
	r.Check(enqueue(cl.Sync{Event: &event}))
	r.Check(cl.Wait(event))
	r.Check(event.Release())
}

func (r rig) limit(param uint32) uint64 {
	value, err := r.Device.Device.Info(param)
	r.Check(err)
	return value.(uint64)
}
