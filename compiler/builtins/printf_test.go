package builtins_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"gocl/internal/kerneltest"
)

// printed returns what run writes to the process's standard output.
func printed(d *kerneltest.Device, run func()) string {
	file, err := os.Create(filepath.Join(d.TempDir(), "stdout"))
	d.Check(err)
	saved, err := syscall.Dup(1)
	d.Check(err)
	d.Check(syscall.Dup3(int(file.Fd()), 1, 0))
	defer func() {
		d.Check(syscall.Dup3(saved, 1, 0))
		d.Check(syscall.Close(saved))
		d.Check(file.Close())
	}()
	run()
	text, err := os.ReadFile(file.Name())
	d.Check(err)
	return string(text)
}

func TestPrintf(t *testing.T) {
	kerneltest.Each(t, func(d *kerneltest.Device) {
		program := d.Build(`
		kernel void print(global int *results) {
			int i = get_global_id(0);
			results[i] = printf(i ? "%d%% %*s|%s|%c %.1f %v16hhd %v3hlx %.0v2lf %lu\n" : "%d%% %*s|%s|%c\n",
				i, 4, i == 1 ? "one" : "a longer text", "", (char)'z', 1.5f, (char16)((char8)i, (char4)-1, 2, 3, 4, 5),
				(uint3)(10, 11, 255), (double2)(7, 8), ULONG_MAX);
			if (i == 2)
				printf("%p%.0s\n", (constant char *)16, "");
		}`, "")
		results := []int32{9, 9, 9}
		lines := strings.SplitAfter(printed(d, func() { program.Run("print", kerneltest.Items(3, 3), results) }), "\n")
		slices.Sort(lines)
		const rest = ",-1,-1,-1,-1,2,3,4,5 a,b,ff 7,8 18446744073709551615\n"
		want := []string{
			"", "0% a longer text||z\n", "0x10\n", "1%  one||z 1.5 1,1,1,1,1,1,1,1" + rest, "2% a longer text||z 1.5 2,2,2,2,2,2,2,2" + rest,
		}
		if !slices.Equal(lines, want) || !slices.Equal(results, []int32{0, 0, 0}) {
			d.Errorf("got %q and results %v, want %q", lines, results, want)
		}
	})
}

func TestPrintfReportsAFullBuffer(t *testing.T) {
	const items = 4096
	line := strings.Repeat("x", 5000)
	kerneltest.Each(t, func(d *kerneltest.Device) {
		program := d.Build(`kernel void flood(global int *results) { results[get_global_id(0)] = printf("`+line+`\n"); }`, "")
		results := make([]int32, items)
		text := printed(d, func() { program.Run("flood", kerneltest.Items(items, 0), results) })
		succeeded := len(slices.DeleteFunc(results, func(result int32) bool { return result == -1 }))
		if succeeded == 0 || succeeded == items || text != strings.Repeat(line+"\n", succeeded) {
			d.Errorf("%d of %d calls succeeded, and printed %d bytes", succeeded, items, len(text))
		}
	})
}
