package check

import (
	"math"
	"strings"

	"gocl/compiler/builtins"
	"gocl/compiler/clc/tree"
	"gocl/compiler/clc/types"
)

func mathsIntrinsic(name string) (intrinsicCheck, int) {
	switch name {
	case "isnan", "isinf", "isfinite", "isnormal", "signbit", "signbitf":
		return intrinsicCall.classify, 1
	case "isgreater", "isgreaterequal", "isless", "islessequal", "islessgreater", "isunordered":
		return intrinsicCall.classify, 2
	}
	switch stem, _ := splitPrecision(name); {
	case stem == "inf" || stem == "huge_val":
		return intrinsicCall.special, 0
	case stem == "nan" || stem == "nans":
		return intrinsicCall.special, 1
	case stem != "":
		return intrinsicCall.maths, anyArity
	}
	return nil, 0
}

// splitPrecision takes the suffix off the name of one of C's maths functions. The stem is empty for other names.
func splitPrecision(name string) (stem string, kind types.Kind) {
	for _, precision := range [...]struct {
		suffix string
		kind   types.Kind
	}{{"", types.Double}, {"f", types.Float}, {"f16", types.Half}} {
		if stem, ok := strings.CutSuffix(name, precision.suffix); ok && isMaths(stem) {
			return stem, precision.kind
		}
	}
	return "", types.Void
}

// builtinFor returns the built-in that does the work of one of C's maths functions, and whether the result is a long.
func builtinFor(name string) (builtin string, isLong bool) {
	switch name {
	case "nearbyint":
		return "rint", false
	case "scalbn":
		return "ldexp", false
	case "powi":
		return "pown", false
	case "lrint", "llrint", "lround", "llround":
		return strings.TrimLeft(name, "l"), true
	}
	return name, false
}

func isMaths(name string) bool {
	switch name, _ = builtinFor(name); {
	case name == "inf" || name == "huge_val" || name == "nan" || name == "nans" || name == "ilogb":
		return true
	case strings.Contains(name, "_"):
		return false
	}
	double := builtins.Scalar(builtins.Double)
	for _, o := range builtins.Overloads(name, builtins.Language{Version: 120, Double: true}) {
		if o.Result == double && o.Params[0] == double {
			return true
		}
	}
	return false
}

func (c intrinsicCall) maths() *tree.Expr {
	stem, kind := splitPrecision(c.name)
	name, isLong := builtinFor(stem)
	args := make([]*tree.Expr, len(c.args))
	for i, arg := range c.args {
		args[i] = c.value(arg)
		if args[i].Type.IsArithmetic() && (i == 0 || name != "ldexp" && name != "pown") {
			args[i] = c.as(kind, args[i])
		}
	}
	x := c.callBuiltin(name, args...)
	switch {
	case isLong:
		return c.as(types.Long, x)
	case name == "fabs" && args[0].Op == tree.Const:
		return c.constant(x.Type, floatBits(x.Type, math.Abs(floatOf(x.Type, args[0].Bits))), c.pos)
	}
	return x
}

func (c intrinsicCall) classify() *tree.Expr {
	args := make([]*tree.Expr, len(c.args))
	for i := range args {
		args[i] = c.operand(i, func(t types.Type) bool { return t.IsArithmetic() }, "a number")
	}
	if len(args) == 2 {
		args[0], args[1] = c.balance(args[0], args[1], c.pos)
	}
	return c.callBuiltin(strings.Replace(c.name, "signbitf", "signbit", 1), args...)
}

func (c intrinsicCall) special() *tree.Expr {
	stem, kind := splitPrecision(c.name)
	if kind == types.Double && !c.Double {
		kind = types.Float
	}
	t, value := types.Scalar(kind), math.Inf(1)
	if strings.HasPrefix(stem, "nan") {
		value = math.Float64frombits(0x7ff8 << 48)
	}
	return c.constant(t, floatBits(t, value), c.pos)
}
