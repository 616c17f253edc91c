package emit_test

import (
	"bytes"
	"debug/elf"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gocl/compiler"
	"gocl/internal/oracle"
	"gocl/target"
)

// instructions counts those of a kernel in a zebin. Bit 29 marks one of 8 bytes; the others have 16.
func instructions(t *testing.T, zebin []byte, kernel string) (count float64) {
	file, err := elf.NewFile(bytes.NewReader(zebin))
	if err != nil {
		t.Fatal(err)
	}
	symbols, _ := file.Symbols()
	code, _ := file.Section(".text." + kernel).Data()
	for _, s := range symbols {
		for at := uint64(0); s.Name == kernel && at < s.Size; count++ {
			at += 16 - uint64(code[at+3]&0x20)/4
		}
	}
	return count
}

// TestInstructionCounts compares what Intel's compiler makes of our SPIR-V and of the source.
func TestInstructionCounts(t *testing.T) {
	if *counted == "" {
		t.Skip("it takes minutes; -count-for names the family")
	}
	var logRatios, kernels float64
	eachKernel(t, *counted, []string{benchmarks}, func(t *testing.T, k *compiler.Kernel) {
		if slices.ContainsFunc(k.Args, func(a target.Arg) bool { return a.Kind == target.ImageArg }) {
			t.Skip("gocl samples images in code, where Intel's runtime uses hardware")
		}
		_, file, _ := strings.Cut(t.Name(), *counted+"/")
		source, _ := os.ReadFile(filepath.Join(filepath.Dir(benchmarks), file))
		module := code(t, k, target.Variant{Whole: true, GroupSize: k.RequiredGroupSize})
		theirs := instructions(t, oracle.Ocloc(t, source, *counted, "--format", "zebin"), k.Name)
		ours := instructions(t, oracle.Ocloc(t, module, *counted, "--format", "zebin", "-spirv_input"), k.EntryName())
		t.Logf("%s: %v instructions, against %v: %.2f", k.Name, ours, theirs, ours/theirs)
		logRatios, kernels = logRatios+math.Log(ours/theirs), kernels+1
	})
	mean := math.Exp(logRatios / kernels)
	if t.Logf("geometric mean over %v kernels: %.3f", kernels, mean); !(mean <= 1.1) {
		t.Error("that is more than 10% above the source's")
	}
}
