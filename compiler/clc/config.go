package clc

import "gocl/target"

// Version is a version of OpenCL C, as __OPENCL_C_VERSION__ gives it: 120 is 1.2.
type Version = int

// Config is everything but the source that decides what a compilation gives.
// Compile only reads it.
type Config struct {
	// Version is the language's: 100, 110, 120, 200, 300 or 310. Zero means 120.
	Version Version
	// DeviceVersion is the value of __OPENCL_VERSION__. Zero means 300.
	DeviceVersion Version
	// Extensions names the supported extensions (cl_khr_fp64) and features
	// (__opencl_c_images). Each becomes a macro; features do from 3.0 on.
	Extensions []string
	// Target, unless it is nil, adds the dialect of its maker: macros, inline assembly and intrinsics.
	Target *target.Target

	// Macros holds the -D and -U options, in their order.
	Macros []Macro
	// IncludeDirs holds the -I options, in their order.
	IncludeDirs []string
	// Headers holds clCompileProgram's embedded headers, which hide files.
	Headers map[string][]byte

	// CorrectlyRounded is -cl-fp32-correctly-rounded-divide-sqrt.
	CorrectlyRounded bool
	// FiniteMath, NoSignedZeros and UnsafeMath set the ir.Flags of the same
	// meaning on floating-point operations and on calls to built-ins.
	FiniteMath, NoSignedZeros, UnsafeMath bool
	// FastRelaxedMath implies those three, and defines __FAST_RELAXED_MATH__.
	FastRelaxedMath bool
	// SinglePrecisionConstants is -cl-single-precision-constant.
	SinglePrecisionConstants bool
	// UniformGroups is -cl-uniform-work-group-size, which versions before 2.0 imply.
	UniformGroups bool

	// Debug is -g, under which enqueue_kernel says why it fails, and OptDisable is -cl-opt-disable.
	// They and Annotated, which is for the checker, decide the lower.Detail.
	Debug, OptDisable, Annotated bool

	// NoWarnings is -w, and WarningsAreErrors is -Werror.
	NoWarnings, WarningsAreErrors bool
	// Warnings holds the other -W options, in their order and without that prefix.
	Warnings []string

	// WholeProgram says that the module will be linked to no other, so that only
	// what its kernels reach is lowered. Everything is still checked.
	WholeProgram bool
	// Library is for the built-in library's own source: names that start with
	// __gocl_ resolve, and any function may declare __local variables.
	Library bool
}

// Macro is a -D or -U option.
type Macro struct {
	// Text is NAME, NAME=VALUE or NAME(PARAMETERS)=VALUE.
	Text     string
	Undefine bool
}
