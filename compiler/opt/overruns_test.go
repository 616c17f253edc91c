package opt

import (
	"fmt"
	"testing"

	"gocl/target"
)

func TestOnlyASureOverrunGrowsALocalVariable(t *testing.T) {
	for name, c := range map[string]struct {
		mask, offset int
		want         int64
	}{
		"inside":           {15, 0, 64},
		"perhaps outside":  {255, 0, 64},
		"outside":          {15, 128, 192},
		"outside, and far": {1<<20 - 1, 128, maxGrownLocal - target.LocalAlign + 64},
	} {
		f := parse(t, fmt.Sprintf(`var @table local [16 x i32]
			kernel @k(%%n i64) void {
			b:
			  %%i = and i64 %%n, %d:i64
			  %%p = address ptr.local @table, %%i scale=4 offset=%d
			  store %%p, 1:i32 align=4
			  return
			}`, c.mask, c.offset))
		declared := usedVariables(f)[0].Variable
		f.Kernel.LocalBytes = int(declared.Layout.Size)
		growOverrunLocals(f)
		if got := usedVariables(f)[0].Variable.Layout.Size; got != c.want || declared.Layout.Size != 64 {
			t.Errorf("%s: the variable has %d bytes, want %d; the module's own has %d", name, got, c.want, declared.Layout.Size)
		}
	}
}
