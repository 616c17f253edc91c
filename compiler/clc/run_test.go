package clc_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"gocl/compiler/clc"
	"gocl/internal/kerneltest"
)

// checkMacros serve the kernels of testdata/run. A kernel notes the line of its
// last failed check. It hides values from the optimiser by adding zero, which
// it loads, so that the vectoriser sees it vary.
var checkMacros = []clc.Macro{
	{Text: "TEST(name)=kernel void name(global int *failed)"},
	{Text: "zero=((volatile global int *)failed)[get_global_id(0) + 1]"},
	{Text: "CHECK(...)=do if (!(__VA_ARGS__)) *failed = __LINE__; while (0)"},
}

func groupSizes(path string) []int {
	if filepath.Base(path) == "groups.cl" {
		return []int{1, 5, 67, 256}
	}
	return []int{5}
}

func TestRun(t *testing.T) {
	paths, err := filepath.Glob("testdata/run/*.cl")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no kernels: %v", err)
	}
	options := "-cl-std=CL3.0"
	for _, m := range checkMacros {
		options += ` -D "` + m.Text + `"`
	}
	kerneltest.Each(t, func(d *kerneltest.Device) {
		for _, path := range paths {
			source, err := os.ReadFile(path)
			d.Check(err)
			program, lines := d.Build(string(source), options), strings.Split(string(source), "\n")
			for _, name := range regexp.MustCompile(`TEST\((\w+)\)`).FindAllStringSubmatch(string(source), -1) {
				for _, items := range groupSizes(path) {
					failed := make([]int32, 1+items)
					if program.Run(name[1], kerneltest.Items(items, items), failed); failed[0] != 0 {
						t.Errorf("%s:%d, in a group of %d: %s", path, failed[0], items, strings.TrimSpace(lines[failed[0]-1]))
					}
				}
			}
		}
	})
}
