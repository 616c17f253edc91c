package compiler

import (
	"sync"

	"gocl/compiler/check"
	"gocl/compiler/clc"
	"gocl/compiler/ir"
	"gocl/compiler/opt"
	"gocl/compiler/options"
	"gocl/target"
)

var checkerRuntime = sync.OnceValues(func() (*ir.Module, error) {
	t := target.X86(target.AVX2) // the code suits any CPU
	config := clc.Config{Version: 120, Extensions: options.LanguageOf(t).Macros(), NoWarnings: true}
	result, err := compileSource("runtime.cl", []byte(check.Runtime), config)
	if err != nil {
		return nil, err
	}
	err = library().Define(result.Module, t)
	for _, f := range result.Module.Functions {
		f.ForgetPositions()
	}
	return result.Module, err
})

// Checked returns a CPU's kernel with checks of what it does, and code of that which serves any launch.
func (k *Kernel) Checked() (checked *check.Kernel, image *target.Image, err error) {
	defer survive(&err)
	e, err := k.program.executable()
	if err != nil {
		return nil, nil, err
	}
	runtime, err := checkerRuntime()
	if err != nil {
		return nil, nil, err
	}
	if checked, err = check.Instrument(e.kernels[k.index], check.Config{Runtime: runtime, IsBuiltin: isBuiltin}); err != nil {
		return nil, nil, err
	}
	v, t := target.Variant{WideIDs: true}, *k.program.target.ForSubGroups(k.SubGroupSize)
	if checked.InStep != 0 {
		t.SubGroupSize = checked.InStep
	}
	optimize := func(v target.Variant) (*ir.Function, *target.Target, error) {
		f, err := opt.Specialize(checked.Func, opt.Config{Target: &t, Variant: v, Segment: e.offsets})
		return f, &t, err
	}
	key := k.keyOf("checked", v)
	if image = k.readImage(key); image == nil {
		f, t, err := optimize(v)
		if err == nil {
			image, err = runBackEnd(f, t, v)
		}
		if err != nil {
			return nil, nil, err
		}
		writeImage(key, *image)
	}
	image.Kernel, image.Map = k.Kernel, k.mapOnDemand(optimize, v, image.Code)
	return checked, image, nil
}
