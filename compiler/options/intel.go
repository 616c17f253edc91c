package options

import (
	"slices"
	"strings"

	"gocl/compiler/spirv/spv"
	"gocl/target/intel"
)

// suitIntelGPU adds and withdraws what only some of Intel's GPUs have.
func (l *Language) suitIntelGPU(ip intel.IP) {
	first := MakeVersion(1, 0, 0)
	if ip.MatrixColumns() != 0 {
		l.Extensions = append(l.Extensions, Named{"cl_intel_subgroup_matrix_multiply_accumulate", first})
	}
	if ip.HasBFloat16() {
		l.Extensions = append(l.Extensions, Named{"cl_intel_bfloat16_conversions", first})
		l.SPIRVExtensions = append(l.SPIRVExtensions, "SPV_INTEL_bfloat16_conversion")
		l.SPIRVCapabilities = append(l.SPIRVCapabilities, spv.CapabilityBFloat16ConversionINTEL)
	}
	if !ip.HasInt64Atomics() {
		l.Extensions = slices.DeleteFunc(l.Extensions, func(n Named) bool { return strings.HasPrefix(n.Name, "cl_khr_int64_") })
		// Pipes and queues on the device count in 64 bits, and OpenCL C 2.0 promises both.
		l.Features = slices.DeleteFunc(l.Features, func(n Named) bool {
			return strings.HasPrefix(n.Name, "__opencl_c_ext_fp64_") || n.Name == "__opencl_c_pipes" || n.Name == "__opencl_c_device_enqueue"
		})
		l.Versions = slices.DeleteFunc(l.Versions, func(n Named) bool { return n.Version.Major() == 2 })
		l.SPIRVCapabilities = slices.DeleteFunc(l.SPIRVCapabilities, func(c uint32) bool {
			return c == spv.CapabilityInt64Atomics || c == spv.CapabilityAtomicFloat64AddEXT || c == spv.CapabilityAtomicFloat64MinMaxEXT
		})
	}
}
