package builtins_test

import (
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"gocl/compiler/builtins"
	"gocl/compiler/clc"
	"gocl/compiler/ir"
	"gocl/target"
)

func compileUnit(name, source string) (*ir.Module, error) {
	result, err := clc.Compile(name, []byte(source), clc.Config{
		Version: 310, CorrectlyRounded: true, Library: true, WarningsAreErrors: true,
		Extensions: []string{"cl_khr_fp16", "cl_khr_fp64", "__opencl_c_fp64", "__opencl_c_generic_address_space", "__opencl_c_images"},
	})
	if err != nil {
		return nil, errors.New(result.Log)
	}
	return result.Module, nil
}

// callers returns a module with a function for each overload, which calls it.
func callers(flags ir.Flags, overloads ...builtins.Overload) *ir.Module {
	m := &ir.Module{}
	for _, o := range overloads {
		callee, caller := o.Declaration(), o.Declaration()
		caller.Name, caller.Linkage = "call."+caller.Name, ir.Exported
		b := ir.At(caller.NewBlock())
		result := b.Call(callee, caller.Params...)
		if result.Flags = flags; result.Type == ir.Void {
			result = nil
		}
		b.Return(result)
		m.Functions = append(m.Functions, callee, caller)
	}
	return m
}

func overloadOf(t testing.TB, name string, params ...builtins.Type) builtins.Overload {
	t.Helper()
	o, ok := builtins.Find(name, params...)
	if !ok {
		t.Fatalf("%s has no overload for %v", name, params)
	}
	return o
}

func TestEveryOverloadHasCode(t *testing.T) {
	isWide := func(t builtins.Type) bool { return t.Lanes > 4 }
	for _, c := range []struct {
		target *target.Target
		flags  ir.Flags
	}{
		{target.X86(target.AVX2), 0},
		{&target.Target{ISA: target.AMDGPU, SubGroupSize: 64, Double: true}, ir.Unsafe | ir.Finite | ir.Relaxed},
	} {
		library := builtins.NewLibrary(compileUnit)
		for _, name := range builtins.AllNames() {
			overloads := builtins.Overloads(name, builtins.Everything())
			m := callers(c.flags, slices.DeleteFunc(overloads, func(o builtins.Overload) bool {
				return slices.ContainsFunc(o.Params, isWide)
			})...)
			if err := library.Define(m, c.target); err != nil {
				t.Errorf("%s: %v", name, err)
			} else if err := m.Verify(); err != nil {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
}

func TestOnlyDoubleOverloadsNeedDouble(t *testing.T) {
	library, language := builtins.NewLibrary(compileUnit), builtins.Language{Version: 310, Half: true}
	for _, name := range builtins.AllNames() {
		if strings.HasPrefix(name, "clock_") && !strings.HasSuffix(name, "_sub_group") {
			continue // Intel's GPUs have no other clock
		}
		m := callers(0, slices.DeleteFunc(builtins.Overloads(name, language), func(o builtins.Overload) bool { return o.Result.Lanes > 4 })...)
		if err := library.Define(m, &target.Target{ISA: target.SPIRV, SubGroupSize: 16}); err != nil {
			t.Fatal(err)
		}
		for _, f := range m.Functions {
			for _, b := range f.Blocks {
				if slices.ContainsFunc(b.Values, func(v *ir.Value) bool { return v.Type.Kind == ir.KindF64 }) {
					t.Errorf("%s computes in double for a device without it", f.Name)
				}
			}
		}
	}
}

func TestConcurrentBuildsCompileAnInstanceOnce(t *testing.T) {
	var compiled atomic.Int32
	library := builtins.NewLibrary(func(name, source string) (*ir.Module, error) {
		compiled.Add(1)
		return compileUnit(name, source)
	})
	lanes := builtins.Vector(builtins.Int, 8)
	texts := make([]string, 8)
	var builds sync.WaitGroup
	for i := range texts {
		m := callers(0, overloadOf(t, "add_sat", lanes, lanes))
		builds.Go(func() {
			if err := library.Define(m, target.X86(target.AVX2)); err != nil {
				t.Error(err)
			}
			texts[i] = m.String()
		})
	}
	builds.Wait()
	if compiled.Load() != 1 || len(slices.Compact(texts)) != 1 {
		t.Errorf("%d compilations, and perhaps modules that differ; want one of each", compiled.Load())
	}
}

func TestUnknownBuiltinIsNamed(t *testing.T) {
	for _, o := range []builtins.Overload{
		{Name: "frobnicate", Result: builtins.Scalar(builtins.Int), Params: []builtins.Type{builtins.Scalar(builtins.Int)}},
		{Name: "frobnicate.nonsense", Result: builtins.Scalar(builtins.Void)},
	} {
		err := builtins.NewLibrary(compileUnit).Define(callers(0, o), target.X86(target.AVX2))
		if err == nil || !strings.Contains(err.Error(), "frobnicate") {
			t.Errorf("%s: got error %v", o.Name, err)
		}
	}
}

// BenchmarkDefine links a kernel's usual built-ins, in a new process's library and in a used one.
func BenchmarkDefine(b *testing.B) {
	float, pixel := builtins.Scalar(builtins.Float), builtins.Vector(builtins.Float, 4)
	overloads := []builtins.Overload{
		overloadOf(b, "get_global_id", builtins.Scalar(builtins.UInt)), overloadOf(b, "sin", float),
		overloadOf(b, "convert_uchar4_sat_rte", pixel), overloadOf(b, "convert_int_rtn", float),
	}
	used := builtins.NewLibrary(compileUnit)
	for name, library := range map[string]func() *builtins.Library{
		"new":  func() *builtins.Library { return builtins.NewLibrary(compileUnit) },
		"used": func() *builtins.Library { return used },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if err := library().Define(callers(0, overloads...), target.X86(target.AVX2)); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
