package cpu_test

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"gocl/cl"
	"gocl/internal/kerneltest"
	"gocl/internal/settings"
)

// Each statement faults for the work-item i = 77, at end + offset, and for no earlier one.
func TestAFaultNamesItsAddressLineAndWorkItem(t *testing.T) {
	memory, err := unix.Mmap(-1, 0, 1<<20, unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil || unix.Mprotect(memory[:1<<19], unix.PROT_READ|unix.PROT_WRITE) != nil {
		t.Fatal(err)
	}
	defer unix.Munmap(memory)
	end, message := uint64(uintptr(unsafe.Pointer(&memory[1<<19]))), regexp.MustCompile(
		`address (0x\w+) in kernel k, (?:work-item (\d+)|one of the work-items (\d+) to (\d+)), at program.cl:4`)
	t.Setenv(settings.Cache.Name, "off")
	t.Setenv(settings.JIT.Name, "wait")
	for _, c := range []struct {
		statement string
		offset    uint64
		// shared says that one instruction may serve several work-items.
		shared bool
	}{
		{statement: "END(int)[i - 77] = i;"},
		{statement: "out[i] = END(int)[i - 77] + 1;"},
		{statement: "out[i] = END(uchar)[i - 77];"},
		{statement: "if (i % 3 == 2) END(long)[i - 77] = i;"},
		{statement: "out[i] = END(short)[3 * (i - 77)];"},
		{statement: "END(int)[2 * (i - 77)] = i;"},
		{statement: "END(int4)[i - 77] = END(int4)[i - 999] + 1;"},
		{statement: "END(int4)[i - 77] = (int4)(i, 1, i * i, 2);"},
		{statement: "out[i] = END(int)[i == 77 ? 5 : -1 - i * i];", offset: 20},
		{statement: "END(int)[i == 77 ? 1L << 50 : -1 - i] = i;", offset: 4 << 50},
		{statement: "out[i] = END(long)[i == 77 ? 1L << 50 : -1 - i * i];", offset: 8 << 50},
		{statement: "if (i == 77) END(int)[1L << 50] = 1;", offset: 4 << 50, shared: true},
		{statement: "out[i] = i; barrier(CLK_GLOBAL_MEM_FENCE); END(int)[i - 77] = out[i ^ 1];"},
		{statement: "out[i] = fract(i * 0.3f, END(float) + i - 77);"},
		{statement: "far(END(int), i); far(out + 77, i);"},
	} {
		for _, tuning := range []string{"off", "1", "32n"} {
			t.Setenv(settings.CPUTuning.Name, tuning)
			kerneltest.Each(t, func(d *kerneltest.Device) {
				d.OnlyCPU("the addresses are the host's")
				out, err := d.Context.NewBuffer(0, 1024, cl.Data{}, nil)
				d.Own(out, err)
				k := d.Build("#define END(T) ((global T *)end)\n\n\n"+
					"__attribute__((noinline)) void far(global int *p, int i) { p[i - 77] = i; } "+
					"kernel void k(global int *out, ulong end) { int i = get_global_id(0) - 1000; "+c.statement+" }", "").Kernel("k", out, end)
				d.Check(d.Queue.Launch(k, cl.NDRange{Offset: []uint64{1000}, Global: []uint64{96}, Local: []uint64{48}}, cl.Sync{}))
				text := fmt.Sprint(d.Queue.Finish())
				parts := message.FindStringSubmatch(text)
				if parts == nil || !strings.Contains(text, "segmentation") {
					d.Fatalf("%s under tuning %s: %s", c.statement, tuning, text)
				}
				first, _ := strconv.Atoi(parts[2] + parts[3])
				last, _ := strconv.Atoi(parts[2] + parts[4])
				if parts[1] != fmt.Sprintf("%#x", end+c.offset) || first > 1077 || last < 1077 || first != last && !c.shared {
					d.Errorf("%s under tuning %s, with the end at %#x: %s", c.statement, tuning, end, text)
				}
			})
		}
	}
}
