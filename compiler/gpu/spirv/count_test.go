package spirv_test

import (
	"bytes"
	"debug/elf"
	"math"
	"os"
	"regexp"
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

const margin = 1.1

// expectUnrolledLoops accepts longer code only if it is no longer than the source's
// with its loops unrolled: they reach Intel's compiler smaller from us, so it unrolls more of them.
func expectUnrolledLoops(t *testing.T, source []byte, kernel string, ours float64) {
	source = regexp.MustCompile(`(#pragma unroll\s*)?\bfor \(`).ReplaceAll(source, []byte(`_Pragma("unroll") for (`))
	theirs := instructions(t, oracle.Ocloc(t, source, *counted, "--format", "zebin"), kernel)
	if t.Logf("%s: against %v with the source's loops unrolled: %.2f", kernel, theirs, ours/theirs); ours > margin*theirs {
		t.Error("that is more than 10% above the source's")
	}
}

// TestInstructionCounts compares what Intel's compiler makes of our SPIR-V and of the source.
func TestInstructionCounts(t *testing.T) {
	if *counted == "" {
		t.Skip("it takes minutes; -count-for names the family")
	}
	var logRatios, total float64
	eachProgram(t, *counted, sources(benchmarks), func(t *testing.T, path string, kernels []*compiler.Kernel) {
		source, _ := os.ReadFile(path)
		fromSource := oracle.Ocloc(t, source, *counted, "--format", "zebin")
		for _, k := range kernels {
			module := code(t, k, target.Variant{Whole: true, GroupSize: k.RequiredGroupSize, Textures: k.TakesTextures()})
			theirs := instructions(t, fromSource, k.Name)
			ours := instructions(t, oracle.Ocloc(t, module, *counted, "--format", "zebin", "-spirv_input"), k.EntryName())
			t.Logf("%s: %v instructions, against %v: %.2f", k.Name, ours, theirs, ours/theirs)
			if ours > margin*theirs {
				expectUnrolledLoops(t, source, k.Name, ours)
			}
			logRatios, total = logRatios+math.Log(ours/theirs), total+1
		}
	})
	mean := math.Exp(logRatios / total)
	if t.Logf("geometric mean over %v kernels: %.3f", total, mean); !(mean <= margin) {
		t.Error("that is more than 10% above the source's")
	}
}
