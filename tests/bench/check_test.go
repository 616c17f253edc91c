package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gocl/internal/oracle"
	"gocl/tests/harness"
)

// check runs the benchmark's comparison, which fails the test on any wrong result.
func check(t *testing.T, arguments ...string) string {
	command := []string{harness.Built(t, "bench"), "-check", "-gocl", harness.Built(t, "libgocl.so")}
	return harness.Run(t, append(command, arguments...)...)
}

// Peers build slowly, so the rows go in parts that each end well within harness.Limit.
func TestResultsMatchAPeer(t *testing.T) {
	for _, rows := range []string{"^kernel [a-c]", "^kernel [d-l]", "^kernel [m-q]", "^kernel [^a-q]", "^runtime"} {
		if report := check(t, "-only", rows); !strings.Contains(report, " ok\n") {
			oracle.Missing(t, "no other implementation is installed (package pocl-opencl-icd)")
		}
	}
}

func TestCheckerChangesAndReportsNothing(t *testing.T) {
	if report := check(t, "-only", "^kernel", "-platform", "^$", "-type", "cpu", "-with", "GOCL_CHECK=fail"); !strings.Contains(report, "GOCL_CHECK=fail: gocl") {
		t.Errorf("the checker was not run:\n%s", report)
	}
}

func TestSPIRVMatchesSource(t *testing.T) {
	modules := t.TempDir()
	for _, w := range kernelWorkloads() {
		source, err := kernelSources.ReadFile("kernels/" + w.name + ".cl")
		if err == nil {
			// By C99's rules, clang would leave out the body of a plain inline function.
			module := oracle.Clang(t, string(source), "-cl-std=CL1.2", "-O0", "-fgnu89-inline")
			err = os.WriteFile(filepath.Join(modules, w.name+".spv"), module, 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if report := check(t, "-only", "^kernel", "-platform", "^$", "-spirv", modules); !strings.Contains(report, "SPIR-V: gocl") {
		t.Errorf("the modules were not run:\n%s", report)
	}
}
