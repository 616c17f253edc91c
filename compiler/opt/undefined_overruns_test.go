package opt

import (
	"fmt"
	"testing"

	"gocl/compiler/analysis"
	"gocl/compiler/ir"
	"gocl/target"
)

func TestOnlyASureOverrunGrowsALocalVariable(t *testing.T) {
	for name, c := range map[string]struct {
		mask, offset int
		guard        string
		tight        bool
		want         int64
	}{
		"inside":                      {15, 0, "1:bool", false, 64},
		"perhaps outside":             {255, 0, "1:bool", false, 64},
		"outside":                     {15, 128, "1:bool", false, 192},
		"outside, and far":            {1<<20 - 1, 128, "1:bool", false, maxGrownLocal},
		"outside, if large":           {15, 128, "%large", false, 64},
		"outside, in the first items": {15, 128, "%first", false, 192},
		"outside, in later items":     {15, 128, "%later", false, 64},
		"with no room":                {15, 128, "1:bool", true, 64},
	} {
		kernel := parse(t, fmt.Sprintf(`var @table local [16 x i32]
			kernel @k(%%n i64) void {
			b:
			  store @table, 0:i32 align=4 volatile
			  %%large = ltu bool 511:i64, %%n
			  %%id = localid i32
			  %%first = ltu bool %%id, 32:i32
			  %%later = ltu bool 31:i32, %%id
			  branch %s guarded done
			guarded:
			  %%i = and i64 %%n, %d:i64
			  %%p = address ptr.local @table, %%i scale=4 offset=%d
			  store %%p, 1:i32 align=4
			  jump done
			done:
			  return
			}`, c.guard, c.mask, c.offset))
		kernel.Kernel.LocalBytes = 64
		f, err := Specialize(kernel, Config{Target: gpu, Variant: target.Variant{TightLocal: c.tight}})
		if err != nil {
			t.Fatal(err)
		}
		if got, own := analysis.UsedVariables(f, ir.Local, ir.Global)[0].Layout.Size, analysis.UsedVariables(kernel, ir.Local, ir.Global)[0].Layout.Size; got != c.want || own != 64 {
			t.Errorf("%s: the variable has %d bytes, want %d; the module's own has %d", name, got, c.want, own)
		}
	}
}

func TestLocalsAreAlignedOnlyIfTheyStillFit(t *testing.T) {
	for size, want := range map[int]int64{100: maxVectorBytes, gpu.MaxLocalBytes - 1: 1} {
		f := parse(t, fmt.Sprintf(`var @a local [%d x i8]
			var @b local i8
			kernel @k() void {
			b:
			  store @a, 0:i8 align=1
			  store @b, 0:i8 align=1
			  return
			}`, size))
		f.Kernel.LocalBytes = size + 1
		if newPipeline(Config{Target: gpu}).alignLocals(f); analysis.UsedVariables(f, ir.Local, ir.Global)[1].Align != want {
			t.Errorf("after %d bytes, want an alignment of %d:\n%v", size, want, analysis.UsedVariables(f, ir.Local, ir.Global)[1])
		}
	}
}
