package options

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
	// Versions lists the versions of OpenCL C, oldest first.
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

// makersExtensions are those by whose names and macros programs recognise a maker's GPU.
var makersExtensions = map[target.ISA][]string{
	target.PTX:    {"cl_nv_compiler_options", "cl_nv_pragma_unroll", "cl_nv_device_attribute_query", "cl_nv_create_buffer"},
	target.SPIRV:  {"cl_intel_device_attribute_query"},
	target.AMDGPU: {"cl_amd_device_attribute_query"},
}

// DeviceVersion is __OPENCL_VERSION__.
const DeviceVersion = 310

// LanguageOf returns a target's language, in slices that the caller may keep.
func LanguageOf(t *target.Target) *Language {
	il := spirv.Supported(t.Double)
	l := &Language{
		SPIRVInstructionSets: il.InstructionSets, SPIRVExtensions: il.Extensions, SPIRVCapabilities: il.Capabilities,
		Extensions: append(named(MakeVersion(1, 0, 0), extensions...),
			Named{"cl_khr_integer_dot_product", MakeVersion(2, 0, 0)}),
		Features: named(MakeVersion(3, 0, 0), features...),
	}
	l.Extensions = append(l.Extensions, named(MakeVersion(1, 0, 0), makersExtensions[t.ISA]...)...)
	if t.HasSharedClocks() {
		l.Features = append(l.Features, named(MakeVersion(3, 0, 0), sharedClockFeatures...)...)
	}
	if t.SubGroupsProgress() {
		l.Extensions = append(l.Extensions, Named{"cl_khr_subgroups", MakeVersion(1, 0, 0)})
	}
	if t.Double {
		l.Extensions = append(l.Extensions, Named{"cl_khr_fp64", MakeVersion(1, 0, 0)})
		l.Features = append(l.Features, named(MakeVersion(3, 0, 0), doubleFeatures...)...)
	}
	for _, v := range sourceVersions {
		l.Versions = append(l.Versions, Named{"OpenCL C", MakeVersion(v/100, v/10%10, 0)})
	}
	for minor := range spirv.MaxMinorVersion + 1 {
		l.ILs = append(l.ILs, Named{"SPIR-V", MakeVersion(1, minor, 0)})
	}
	if t.ISA == target.SPIRV {
		l.suitIntelGPU(t.IntelIP)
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

// Macros returns the names that the front end defines.
func (l *Language) Macros() []string {
	var names []string
	for _, n := range slices.Concat(l.Extensions, l.Features) {
		names = append(names, n.Name)
	}
	return names
}
