package opt

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"gocl/compiler/analysis"
	"gocl/compiler/ir"
	"gocl/target"
)

var (
	cpu = target.X86(target.AVX2)
	gpu = &target.Target{Family: "sm_90", ISA: target.PTX, SubGroupSize: 32, Double: true, MaxLocalBytes: 48 << 10}
)

// assertLowered checks what Specialize promises its back ends.
func assertLowered(t *testing.T, f *ir.Function) {
	t.Helper()
	if len(f.Params) > 0 || f.Dominators().Loops().Irreducible {
		t.Fatalf("parameters or an irreducible cycle remain:\n%v", f)
	}
	for _, b := range f.Blocks {
		for v := range b.All {
			switch {
			case isCall(v) || isBulk(v) || v.Op == ir.OpWorkItem || v.Type == ir.Image,
				v.Op == ir.OpAddress && len(v.Args) == 2 && v.Offset != 0,
				isVector(v) && v.Op != ir.OpLoad && v.Op != ir.OpBuild,
				slices.ContainsFunc(v.Args, isVector) && v.Op != ir.OpExtract && v.Op != ir.OpStore,
				v.Op == ir.OpStore && isVector(v.Args[1]) && v.Args[1].Op != ir.OpBuild,
				v.Op == ir.OpExtract && v.Args[0].Op != ir.OpLoad:
				t.Fatalf("%s remains in\n%v", v.Definition(), f)
			}
		}
	}
}

// parse returns the last function of a module.
func parse(t *testing.T, text string) *ir.Function {
	t.Helper()
	m, err := ir.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return m.Functions[len(m.Functions)-1]
}

func TestCallsThatCannotBeInlinedAreNamed(t *testing.T) {
	const kernel = "kernel @k() void {\nb:\ncall @f0\nreturn\n}"
	calling := func(name int, callee string, times int) string {
		return fmt.Sprintf("func @f%d() void {\nb:\n%sreturn\n}\n", name, strings.Repeat(callee+"\n", times))
	}
	for want, text := range map[string]string{
		"'f0' is recursive":   calling(0, "call @f1", 1) + calling(1, "call @f0", 1),
		"'f0' is not defined": "func @f0() void imported\n",
		"'k' has more than":   calling(0, "call @f1", 2100) + calling(1, `assembly (ptx "" "n"), undef:i32 volatile`, 2100),
	} {
		if _, err := Specialize(parse(t, text+kernel), Config{Target: cpu}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestSegmentVariablesAreFoundThroughTheArguments(t *testing.T) {
	kernel := parse(t, "var @v global [2 x i32]\nkernel @k() void {\nb:\n%p = address ptr.global @v offset=4\nstore %p, 1:i32 align=4\nreturn\n}")
	f, err := Specialize(kernel, Config{Target: cpu, Segment: map[*ir.Variable]int64{analysis.UsedVariables(kernel, ir.Local, ir.Global)[0]: 32}})
	if err != nil {
		t.Fatal(err)
	}
	values := f.Entry().Values
	if base, offset := ir.SplitOffset(values[len(values)-1].Args[0]); base.Op != ir.OpArgument || offset != 36 {
		t.Errorf("the store is not to the segment's byte 36:\n%v", f)
	}
}

func TestExportedPassesLeaveGangsWhole(t *testing.T) {
	f := parse(t, `func @f(%p ptr.global, %n i32) void {
		var @mask private boolx64
		var @sum private f32x64
	entry:
		%lanes = iota i32x64 scale=1
		%limit = splat i32x64 %n
		%first = lts boolx64 %lanes, %limit
		store @mask, %first
		jump loop
	loop:
		%mask = load boolx64 @mask
		%quads = gatherquads i32x64 %p, %lanes, %mask scale=16
		%word = word i32x64 %quads index=2
		%twice = mul i32x64 %lanes, 2:i32x64
		%more = lts boolx64 %word, %twice
		%old = load f32x64 @sum
		%new = stof f32x64 %word
		%sum = select f32x64 %mask, %new, %old
		store @sum, %sum
		store @mask, %more
		%again = any bool %more
		branch %again loop done
	done:
		maskedstore %p, %first, %sum
		return
	}`)
	for _, pass := range []func(*ir.Function) bool{Promote, Simplify, NumberValues, HoistInvariants, RemoveDead, SimplifyCFG} {
		if pass(f); f.Verify() != nil {
			t.Fatal(f.Verify())
		}
	}
	var got []string
	for _, b := range f.Blocks {
		for v := range b.All {
			got = append(got, v.Op.String())
		}
		got = append(got, "|")
	}
	const want = "iota splat lts shl | phi phi gatherquads word lts stof select any | maskedstore |"
	if strings.Join(got, " ") != want {
		t.Errorf("got\n%v\nwant %s", f, want)
	}
}

// A back end cannot take a lane out of a gang, but through memory.
func TestPromoteTakesNoVectorApart(t *testing.T) {
	f := parse(t, `func @f(%gang i64x8) i64 {
		var @lanes private [8 x i64]
	entry:
		store @lanes, %gang align=8
		%second = address ptr.private @lanes offset=8
		%lane = load i64 %second align=8
		return %lane
	}`)
	if Promote(f) || !promoteAll(f) {
		t.Errorf("only promoteAll should free the variable:\n%v", f)
	}
}
