// Package ptx writes kernels as PTX text, which NVIDIA's driver turns into
// machine code.
//
// The entry is named by target.Kernel.EntryName and has one parameter, the
// argument block. A launch gives it dynamic shared memory for its local
// arguments. If the code declares no static shared memory, Image.LocalBytes of
// dynamic memory come ahead of those.
package ptx

import (
	"fmt"
	"strconv"
	"strings"

	"gocl/compiler/gpu"
	"gocl/compiler/ir"
	"gocl/target"
)

// dialect is a PTX target and the oldest version of PTX that serves. The driver
// compiles each for all later GPUs, and an old version suits old drivers.
type dialect struct {
	capability int
	version    string
}

// The compute capabilities at which the instructions that we use change.
const (
	pascal = 60
	volta  = 70 // has memory orders
)

func dialectOf(family string) (dialect, error) {
	number, _ := strings.CutPrefix(family, "sm_")
	capability, _ := strconv.Atoi(number) // zero fails below
	for _, d := range [...]dialect{{90, "7.8"}, {80, "7.0"}, {volta, "6.3"}, {pascal, "6.3"}} {
		if capability >= d.capability {
			return d, nil
		}
	}
	return dialect{}, fmt.Errorf("ptx: %q is not sm_%d or later", family, pascal)
}

// Compile writes the PTX for a kernel that opt.Specialize has prepared for the
// same target and variant. It does not change the function.
func Compile(f *ir.Function, t *target.Target, v target.Variant) (*target.Image, error) {
	d, err := dialectOf(t.Family)
	if err != nil {
		return nil, err
	}
	e := &emitter{dialect: d, results: make([]result, f.NumValues()), loadSigns: chooseLoadSigns(f), partialSums: findPartialSums(f)}
	memory, err := gpu.MemoryOf(f, t, v)
	if err != nil {
		return nil, fmt.Errorf("ptx: %w", err)
	}
	if err := e.prepareAssembly(f, t.Family); err != nil {
		return nil, fmt.Errorf("ptx: kernel %s: %w", f.Name, err)
	}
	e.frames, e.volatileLocals = planFrames(f, memory, t, v), ordersLocalsByVolatility(f)
	variables := e.declareVariables(memory)
	newFlow(e, f).write()
	if e.err != nil {
		return nil, fmt.Errorf("ptx: kernel %s: %w", f.Name, e.err)
	}

	code := make([]byte, 0, len(variables.module)+len(variables.entry)+len(e.code)+512)
	code = fmt.Appendf(code, ".version %s\n.target sm_%d\n.address_size 64\n", e.version, e.capability)
	code = append(code, variables.module...)
	code = fmt.Appendf(code, ".visible .entry %s(.param .align %d .b8 %s[%d])\n%s\n{\n",
		f.Kernel.EntryName(), argumentsAlign, argumentsName, f.Kernel.BlockSize, launchBounds(f.Kernel, v))
	code = append(code, variables.entry...)
	for c, count := range e.registers {
		if count > 0 {
			code = fmt.Appendf(code, ".reg %s %s<%d>;\n", class(c).suffix(), class(c).prefix(), count)
		}
	}
	code = append(append(code, e.code...), "}\n"...)
	return &target.Image{Kernel: f.Kernel, Variant: v, Code: code, LocalBytes: int(memory.LocalBytes)}, nil
}

// launchBounds keeps the register count low enough for every group that the variant allows.
func launchBounds(k *target.Kernel, v target.Variant) string {
	if size := v.GroupSize; size[0] != 0 {
		return fmt.Sprintf(".reqntid %d,%d,%d", size[0], size[1], size[2])
	}
	return fmt.Sprintf(".maxntid %d,1,1", gpu.MostItems(k, v))
}
