package clc

import (
	"slices"
	"strconv"
	"strings"
	"sync"

	"gocl/compiler/builtins"
	"gocl/compiler/clc/check"
	"gocl/compiler/clc/source"
	"gocl/compiler/clc/syntax"
	"gocl/target"
)

// supports reports whether the device has an extension or a feature. The
// library may use them all.
func (c *Config) supports(name string) bool { return c.Library || slices.Contains(c.Extensions, name) }

// predefined returns what follows a predefined macro's name in its definition.
func (c *Config) predefined(name string) (definition string, ok bool) {
	switch name {
	case "__OPENCL_VERSION__":
		return strconv.Itoa(c.DeviceVersion), true
	case "__OPENCL_C_VERSION__":
		return strconv.Itoa(c.Version), true
	case "__IMAGE_SUPPORT__":
		return "1", c.supports("__opencl_c_images")
	case "__FAST_RELAXED_MATH__":
		return "1", c.FastRelaxedMath
	case "__FINITE_MATH_ONLY__":
		if c.FiniteMath || c.FastRelaxedMath {
			return "1", true
		}
		return "0", true
	case "__kernel_exec", "kernel_exec":
		return "(X, typen) __kernel __attribute__((work_group_size_hint(X, 1, 1))) __attribute__((vec_type_hint(typen)))", true
	case "_Nonnull", "_Nullable", "_Null_unspecified", "__cdecl":
		return "", true
	case "ATOMIC_VAR_INIT":
		return "(value) (value)", c.Version >= 200
	}
	if strings.HasPrefix(name, "cl_") || strings.HasPrefix(name, "__opencl_c_") {
		return "1", c.supports(name) && (name[0] == 'c' || c.Version >= 200)
	}
	if c.Version >= 200 && strings.HasPrefix(name, "CL") {
		if _, rest, found := strings.Cut(macrosSince200, "\n"+name+" "); found {
			definition, _, _ = strings.Cut(rest, "\n")
			return " " + definition, true
		}
	}
	definition, ok = constantMacros()[name]
	if !ok {
		return c.vendorMacro(name)
	}
	return " " + definition, true
}

// hasCapability answers the preprocessor's __has_ queries.
func (c *Config) hasCapability(query, name string) bool {
	switch query {
	case "builtin":
		return check.IsIntrinsic(name, c.isa())
	case "attribute":
		name = strings.Trim(name, "_")
		return syntax.KnownAttribute(name) && name != "cleanup"
	case "warning":
		return source.IsWarning(strings.TrimPrefix(strings.Trim(name, `"`), "-W"))
	case "c_attribute", "declspec_attribute":
		return false
	}
	return slices.Contains([]string{
		"attribute_overloadable", "attribute_ext_vector_type", "c_alignas", "c_alignof", "c_generic_selections", "c_static_assert",
	}, name)
}

// constantMacros holds the macros that are the same for every program. A macro
// is parsed only by the programs that name it.
var constantMacros = sync.OnceValue(func() map[string]string {
	macros := make(map[string]string, 256)
	for line := range strings.Lines(literalMacros) {
		if name, value, ok := strings.Cut(strings.TrimSpace(line), " "); ok {
			macros[name] = value
		}
	}
	for name, digits := range map[string]string{
		"E": "2.718281828459045235360", "LOG2E": "1.442695040888963407360", "LOG10E": "0.434294481903251827651",
		"LN2": "0.693147180559945309417", "LN10": "2.302585092994045684018", "PI": "3.141592653589793238463",
		"PI_2": "1.570796326794896619231", "PI_4": "0.785398163397448309616", "1_PI": "0.318309886183790671538",
		"2_PI": "0.636619772367581343076", "2_SQRTPI": "1.128379167095512573896", "SQRT2": "1.414213562373095048802",
		"SQRT1_2": "0.707106781186547524401",
	} {
		macros["M_"+name], macros["M_"+name+"_F"], macros["M_"+name+"_H"] = digits, digits+"f", digits+"h"
	}
	for name, value := range map[string]target.Sampler{
		"LOCAL_MEM_FENCE": builtins.LocalMemFence, "GLOBAL_MEM_FENCE": builtins.GlobalMemFence, "IMAGE_MEM_FENCE": builtins.ImageMemFence,
		"NORMALIZED_COORDS_FALSE": 0, "NORMALIZED_COORDS_TRUE": target.NormalizedCoords,
		"ADDRESS_NONE": target.AddressNone, "ADDRESS_CLAMP_TO_EDGE": target.AddressClampToEdge, "ADDRESS_CLAMP": target.AddressClamp,
		"ADDRESS_REPEAT": target.AddressRepeat, "ADDRESS_MIRRORED_REPEAT": target.AddressMirroredRepeat,
		"FILTER_NEAREST": target.FilterNearest, "FILTER_LINEAR": target.FilterLinear,
	} {
		macros["CLK_"+name] = strconv.Itoa(int(value))
	}
	for bits, name := range map[int]string{8: "char", 16: "short", 32: "int", 64: "long"} {
		signed, unsigned := "__INT"+strconv.Itoa(bits), "__UINT"+strconv.Itoa(bits)
		macros[signed+"_TYPE__"], macros[unsigned+"_TYPE__"] = "signed "+name, "unsigned "+name
		limit := map[int]string{8: "CHAR_MAX", 16: "SHRT_MAX", 32: "INT_MAX", 64: "LONG_MAX"}[bits]
		macros[signed+"_MAX__"], macros[unsigned+"_MAX__"] = macros[limit], macros["U"+limit]
		macros["__SIZEOF_"+strings.ToUpper(name)+"__"] = strconv.Itoa(bits / 8)
	}
	for _, name := range strings.Fields(compilersLimits) {
		macros["__"+name+"__"] = macros[name]
	}
	// Channel orders and types have the values of the API's constants, which are consecutive.
	for first, names := range map[int]string{0x10B0: channelOrders, 0x10D0: channelTypes} {
		for i, name := range strings.Fields(names) {
			macros["CLK_"+name] = strconv.Itoa(first + i)
		}
	}
	return macros
})

// compilersLimits are those that C compilers also define between underscores.
const compilersLimits = `CHAR_BIT SCHAR_MAX SHRT_MAX INT_MAX LONG_MAX FLT_RADIX
	FLT_DIG FLT_MANT_DIG FLT_MAX_EXP FLT_MIN_EXP FLT_MAX FLT_MIN FLT_EPSILON
	DBL_DIG DBL_MANT_DIG DBL_MAX_EXP DBL_MIN_EXP DBL_MAX DBL_MIN DBL_EPSILON`

const channelOrders = `R A RG RA RGB RGBA BGRA ARGB INTENSITY LUMINANCE Rx RGx RGBx DEPTH DEPTH_STENCIL
	sRGB sRGBx sRGBA sBGRA ABGR`

const channelTypes = `SNORM_INT8 SNORM_INT16 UNORM_INT8 UNORM_INT16 UNORM_SHORT_565 UNORM_SHORT_555 UNORM_INT_101010
	SIGNED_INT8 SIGNED_INT16 SIGNED_INT32 UNSIGNED_INT8 UNSIGNED_INT16 UNSIGNED_INT32 HALF_FLOAT FLOAT
	UNORM_INT24 UNORM_INT_101010_2`

// macrosSince200 serve pipes and device-side enqueue.
const macrosSince200 = `
CLK_NULL_RESERVE_ID ((reserve_id_t)0)
CLK_NULL_QUEUE ((queue_t)0)
CLK_NULL_EVENT ((clk_event_t)0)
CLK_ENQUEUE_FLAGS_NO_WAIT 0
CLK_ENQUEUE_FLAGS_WAIT_KERNEL 1
CLK_ENQUEUE_FLAGS_WAIT_WORK_GROUP 2
CLK_PROFILING_COMMAND_EXEC_TIME 1
CL_COMPLETE 0
CL_RUNNING 1
CL_SUBMITTED 2
CL_QUEUED 3
CLK_SUCCESS 0
CLK_OUT_OF_RESOURCES (-5)
CLK_INVALID_ARG_SIZE (-51)
CLK_INVALID_EVENT_WAIT_LIST (-57)
CLK_EVENT_ALLOCATION_FAILURE (-100)
CLK_ENQUEUE_FAILURE (-101)
CLK_INVALID_QUEUE (-102)
CLK_INVALID_NDRANGE (-160)
CLK_DEVICE_QUEUE_FULL (-161)
`

const literalMacros = `
CL_VERSION_1_0 100
CL_VERSION_1_1 110
CL_VERSION_1_2 120
CL_VERSION_2_0 200
CL_VERSION_3_0 300
CL_VERSION_3_1 310
__STDC__ 1
__STDC_HOSTED__ 1
__STDC_VERSION__ 199901L
__ENDIAN_LITTLE__ 1
__LITTLE_ENDIAN__ 1
__ORDER_LITTLE_ENDIAN__ 1234
__ORDER_BIG_ENDIAN__ 4321
__BYTE_ORDER__ __ORDER_LITTLE_ENDIAN__
__LP64__ 1
__SIZEOF_FLOAT__ 4
__SIZEOF_DOUBLE__ 8
__SIZEOF_POINTER__ 8
__SIZEOF_SIZE_T__ 8
__SIZE_TYPE__ unsigned long
__PTRDIFF_TYPE__ long
__INTPTR_TYPE__ long
__UINTPTR_TYPE__ unsigned long
__SIZE_MAX__ 0xffffffffffffffffUL
NULL ((void*)0)
ATOMIC_FLAG_INIT 0
__ATOMIC_RELAXED 0
__ATOMIC_CONSUME 1
__ATOMIC_ACQUIRE 2
__ATOMIC_RELEASE 3
__ATOMIC_ACQ_REL 4
__ATOMIC_SEQ_CST 5

CHAR_BIT 8
CHAR_MAX 127
CHAR_MIN (-128)
SCHAR_MAX 127
SCHAR_MIN (-128)
UCHAR_MAX 255
SHRT_MAX 32767
SHRT_MIN (-32768)
USHRT_MAX 65535
INT_MAX 2147483647
INT_MIN (-2147483647-1)
UINT_MAX 0xffffffff
LONG_MAX 0x7fffffffffffffffL
LONG_MIN (-0x7fffffffffffffffL-1)
ULONG_MAX 0xffffffffffffffffUL

MAXFLOAT 0x1.fffffep127f
HUGE_VALF (__builtin_huge_valf())
HUGE_VAL (__builtin_huge_val())
INFINITY (__builtin_inff())
NAN (__builtin_nanf(""))
FP_ILOGB0 (-2147483647-1)
FP_ILOGBNAN 2147483647
FP_FAST_FMAF 1
FP_FAST_FMA 1

HALF_DIG 3
HALF_MANT_DIG 11
HALF_MAX_10_EXP 4
HALF_MAX_EXP 16
HALF_MIN_10_EXP (-4)
HALF_MIN_EXP (-13)
HALF_RADIX 2
HALF_MAX 0x1.ffcp15h
HALF_MIN 0x1p-14h
HALF_EPSILON 0x1p-10h

FLT_DIG 6
FLT_MANT_DIG 24
FLT_MAX_10_EXP 38
FLT_MAX_EXP 128
FLT_MIN_10_EXP (-37)
FLT_MIN_EXP (-125)
FLT_RADIX 2
FLT_MAX 0x1.fffffep127f
FLT_MIN 0x1p-126f
FLT_EPSILON 0x1p-23f

DBL_DIG 15
DBL_MANT_DIG 53
DBL_MAX_10_EXP 308
DBL_MAX_EXP 1024
DBL_MIN_10_EXP (-307)
DBL_MIN_EXP (-1021)
DBL_RADIX 2
DBL_MAX 0x1.fffffffffffffp1023
DBL_MIN 0x1p-1022
DBL_EPSILON 0x1p-52
`
