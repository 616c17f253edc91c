package check

import (
	"strings"

	"gocl/compiler/clc/tree"
	"gocl/compiler/clc/types"
	"gocl/compiler/ir"
)

// amdFunction is a __builtin_amdgcn_ function that stands for one of LLVM's.
type amdFunction struct {
	// signature has a letter of amdTypes for the result and for each parameter. A capital asks for a constant.
	signature string
	llvm      string
	memory    bool
}

var amdTypes = map[rune]types.Kind{
	'v': types.Void, 'b': types.Bool, 's': types.Short, 'i': types.Int, 'u': types.UInt, 'f': types.Float, 'd': types.Double,
}

// amdFunctions has only those that every family from gfx900 on can compile:
// LLVM ends the process at an intrinsic that the GPU lacks. LLVM 21 also crashes at alignbyte on gfx10.
var amdFunctions = map[string]amdFunction{
	"sbfe": {"uuuu", "amdgcn.sbfe.i32", false}, "ubfe": {"uuuu", "amdgcn.ubfe.i32", false},
	"alignbit": {"uuuu", "fshr.i32", false},
	"perm":     {"uuuu", "amdgcn.perm", false}, "lerp": {"uuuu", "amdgcn.lerp", false},
	"sad_u8": {"uuuu", "amdgcn.sad.u8", false}, "msad_u8": {"uuuu", "amdgcn.msad.u8", false},
	"sad_hi_u8": {"uuuu", "amdgcn.sad.hi.u8", false}, "sad_u16": {"uuuu", "amdgcn.sad.u16", false},

	"rcpf": {"ff", "amdgcn.rcp.f32", false}, "rcp": {"dd", "amdgcn.rcp.f64", false},
	"rsqf": {"ff", "amdgcn.rsq.f32", false}, "rsq": {"dd", "amdgcn.rsq.f64", false},
	"sqrtf": {"ff", "amdgcn.sqrt.f32", false}, "fmed3f": {"ffff", "amdgcn.fmed3.f32", false},
	"sinf": {"ff", "amdgcn.sin.f32", false}, "cosf": {"ff", "amdgcn.cos.f32", false},
	"fractf": {"ff", "amdgcn.fract.f32", false}, "fract": {"dd", "amdgcn.fract.f64", false},

	"mov_dpp": {"iiIIIB", "amdgcn.mov.dpp.i32", false}, "update_dpp": {"iiiIIIB", "amdgcn.update.dpp.i32", false},
	"ds_swizzle": {"iiI", "amdgcn.ds.swizzle", false},
	"ds_permute": {"iii", "amdgcn.ds.permute", false}, "ds_bpermute": {"iii", "amdgcn.ds.bpermute", false},
	"readfirstlane": {"ii", "amdgcn.readfirstlane", false}, "readlane": {"iii", "amdgcn.readlane", false},
	"mbcnt_lo": {"uuu", "amdgcn.mbcnt.lo", false}, "mbcnt_hi": {"uuu", "amdgcn.mbcnt.hi", false},

	"s_setprio": {"vS", "amdgcn.s.setprio", false}, "s_sleep": {"vI", "amdgcn.s.sleep", true},
	"s_barrier": {"v", "amdgcn.s.barrier", true}, "wave_barrier": {"v", "amdgcn.wave.barrier", true},
}

func amdIntrinsic(name string) (intrinsicCheck, int) {
	function, known := amdFunctions[name]
	if !known {
		return nil, 0
	}
	return func(c intrinsicCall) *tree.Expr { return c.callAMD(function) }, len(function.signature) - 1
}

// callAMD gives a statement expression that holds the call as assembly.
func (c intrinsicCall) callAMD(function amdFunction) *tree.Expr {
	if c.function.Function == nil {
		c.fail(c.pos, "'%s' is allowed only in a function", c.spelling)
	}
	kinds, a := strings.ToLower(function.signature), c.newAssembly()
	result := types.Scalar(amdTypes[rune(kinds[0])])
	call := c.node(tree.Statements, result, c.pos, nil, nil)
	a.Code.Text, a.Code.IsIntrinsic, a.Code.SeesGroups = "llvm."+function.llvm, true, true
	a.Memory, a.Volatile = function.memory, result.Kind == types.Void
	if result.Kind != types.Void {
		variable := c.newVariable("", result.In(ir.Private), c.pos)
		a.Outputs, a.Code.Outputs = []*tree.Expr{c.changeable(c.variable(variable, c.pos), c.pos)}, []ir.Type{result.IR()}
		a.constraints, call.X = []string{"=v"}, c.read(c.variable(variable, c.pos))
	}
	for i, letter := range kinds[1:] {
		x, constraint := c.argument(i, amdTypes[letter]), "v"
		if function.signature[i+1] != kinds[i+1] {
			constraint = "n"
		}
		a.Inputs, a.constraints = append(a.Inputs, tree.Input{X: x, Register: x.Type.IR()}), append(a.constraints, constraint)
	}
	call.Body = a.finish(c.pos)
	return call
}
