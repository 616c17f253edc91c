package compiler

import (
	"slices"
	"strconv"

	"gocl/compiler/spirv"
	"gocl/target"
)

// Version is a version number, packed as cl_version is.
type Version uint32

// MakeVersion packs a version.
func MakeVersion(major, minor, patch int) Version { return Version(major<<22 | minor<<12 | patch) }

// Major returns the first number.
func (v Version) Major() int { return int(v >> 22) }

// Minor returns the second number.
func (v Version) Minor() int { return int(v >> 12 & 0x3ff) }

// String returns "major.minor".
func (v Version) String() string { return strconv.Itoa(v.Major()) + "." + strconv.Itoa(v.Minor()) }

// Named is a name and its version, as in cl_name_version.
type Named struct {
	Name    string
	Version Version
}

// Language is what programs may use on a target. The runtime advertises it and
// the front end defines its macros.
type Language struct {
	// Versions lists the versions of OpenCL C, oldest first. It leaves out 2.0,
	// which would promise pipes and device-side enqueue; -cl-std takes 2.0 too.
	Versions []Named
	// Extensions lists those that the compiler implements; the runtime adds its own.
	Extensions []Named
	// Features lists the optional features of OpenCL C 3.
	Features []Named
	// ILs lists the versions of SPIR-V, oldest first.
	ILs []Named
	// These three answer cl_khr_spirv_queries.
	SPIRVInstructionSets, SPIRVExtensions []string
	SPIRVCapabilities                     []uint32
}

// deviceVersion is __OPENCL_VERSION__.
const deviceVersion = 310

// extensions leaves out cl_khr_work_group_uniform_arithmetic, whose functions
// work: the conformance suite refuses a device that lists it.
var extensions = []string{
	"cl_khr_byte_addressable_store", "cl_khr_fp16", "cl_khr_3d_image_writes", "cl_khr_depth_images",
	"cl_khr_global_int32_base_atomics", "cl_khr_global_int32_extended_atomics",
	"cl_khr_local_int32_base_atomics", "cl_khr_local_int32_extended_atomics",
	"cl_khr_int64_base_atomics", "cl_khr_int64_extended_atomics", "cl_ext_float_atomics",
	"cl_khr_srgb_image_writes", "cl_khr_extended_bit_ops", "cl_khr_expect_assume",
	// cl_khr_subgroups would promise that sub-groups progress independently; the core feature does not.
	"cl_khr_subgroup_extended_types", "cl_khr_subgroup_non_uniform_vote",
	"cl_khr_subgroup_ballot", "cl_khr_subgroup_non_uniform_arithmetic", "cl_khr_subgroup_shuffle",
	"cl_khr_subgroup_shuffle_relative", "cl_khr_subgroup_clustered_reduce", "cl_khr_subgroup_rotate",
	"cl_khr_il_program", "cl_khr_spirv_queries", "cl_khr_spirv_linkonce_odr",
	"cl_khr_spirv_no_integer_wrap_decoration",
}

var features = []string{
	"__opencl_c_int64", "__opencl_c_images", "__opencl_c_3d_image_writes", "__opencl_c_read_write_images",
	"__opencl_c_atomic_order_acq_rel", "__opencl_c_atomic_order_seq_cst",
	"__opencl_c_atomic_scope_device", "__opencl_c_atomic_scope_all_devices",
	"__opencl_c_generic_address_space", "__opencl_c_program_scope_global_variables",
	"__opencl_c_subgroups", "__opencl_c_work_group_collective_functions",
	"__opencl_c_integer_dot_product_input_4x8bit", "__opencl_c_integer_dot_product_input_4x8bit_packed",
	"__opencl_c_ext_fp32_global_atomic_add", "__opencl_c_ext_fp32_local_atomic_add",
	"__opencl_c_ext_fp32_global_atomic_min_max", "__opencl_c_ext_fp32_local_atomic_min_max",
}

var doubleFeatures = []string{
	"__opencl_c_fp64",
	"__opencl_c_ext_fp64_global_atomic_add", "__opencl_c_ext_fp64_local_atomic_add",
	"__opencl_c_ext_fp64_global_atomic_min_max", "__opencl_c_ext_fp64_local_atomic_min_max",
}

// LanguageOf returns a target's language, in slices that the caller may keep.
func LanguageOf(t *target.Target) *Language {
	il := spirv.Supported(t.Double)
	l := &Language{
		SPIRVInstructionSets: il.InstructionSets, SPIRVExtensions: il.Extensions, SPIRVCapabilities: il.Capabilities,
		Extensions: append(named(MakeVersion(1, 0, 0), extensions...),
			Named{"cl_khr_integer_dot_product", MakeVersion(2, 0, 0)}),
		Features: named(MakeVersion(3, 0, 0), features...),
	}
	if t.Double {
		l.Extensions = append(l.Extensions, Named{"cl_khr_fp64", MakeVersion(1, 0, 0)})
		l.Features = append(l.Features, named(MakeVersion(3, 0, 0), doubleFeatures...)...)
	}
	for _, v := range sourceVersions {
		if v != 200 {
			l.Versions = append(l.Versions, Named{"OpenCL C", MakeVersion(v/100, v/10%10, 0)})
		}
	}
	for minor := range spirv.MaxMinorVersion + 1 {
		l.ILs = append(l.ILs, Named{"SPIR-V", MakeVersion(1, minor, 0)})
	}
	return l
}

func named(v Version, names ...string) []Named {
	list := make([]Named, len(names))
	for i, name := range names {
		list[i] = Named{name, v}
	}
	return list
}

// macros returns the names that the front end defines.
func (l *Language) macros() []string {
	var names []string
	for _, n := range slices.Concat(l.Extensions, l.Features) {
		names = append(names, n.Name)
	}
	return names
}
