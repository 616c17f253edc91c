package spirv

import (
	"slices"

	"gocl/compiler/spirv/spv"
)

// Support is what a device reports of SPIR-V.
type Support struct {
	InstructionSets, Extensions []string
	Capabilities                []uint32
}

// MaxMinorVersion makes 1.6 the latest version that devices report.
const MaxMinorVersion = 6

const standardSet = "OpenCL.std"

// Supported returns what modules may use on a device with or without double precision.
func Supported(double bool) Support {
	s := Support{
		InstructionSets: []string{standardSet},
		Extensions: []string{
			"SPV_KHR_bit_instructions", "SPV_KHR_expect_assume", "SPV_KHR_integer_dot_product", "SPV_KHR_linkonce_odr",
			"SPV_KHR_no_integer_wrap_decoration", "SPV_KHR_shader_clock", "SPV_KHR_subgroup_rotate",
			"SPV_EXT_shader_atomic_float_add", "SPV_EXT_shader_atomic_float_min_max", "SPV_INTEL_subgroups",
		},
		Capabilities: []uint32{
			spv.CapabilityAddresses, spv.CapabilityLinkage, spv.CapabilityKernel, spv.CapabilityVector16,
			spv.CapabilityFloat16Buffer, spv.CapabilityFloat16, spv.CapabilityInt8, spv.CapabilityInt16,
			spv.CapabilityInt64, spv.CapabilityInt64Atomics, spv.CapabilityGenericPointer, spv.CapabilityPipes, spv.CapabilityDeviceEnqueue,
			spv.CapabilityImageBasic, spv.CapabilityImageReadWrite, spv.CapabilityImageMipmap, spv.CapabilityLiteralSampler,
			spv.CapabilitySampled1D, spv.CapabilityImage1D, spv.CapabilitySampledBuffer, spv.CapabilityImageBuffer,
			spv.CapabilityGroups, spv.CapabilitySubgroupDispatch, spv.CapabilityGroupNonUniform,
			spv.CapabilityGroupNonUniformVote, spv.CapabilityGroupNonUniformArithmetic, spv.CapabilityGroupNonUniformBallot,
			spv.CapabilityGroupNonUniformShuffle, spv.CapabilityGroupNonUniformShuffleRelative,
			spv.CapabilityGroupNonUniformClustered, spv.CapabilityGroupNonUniformRotateKHR,
			spv.CapabilityUniformDecoration, spv.CapabilityExpectAssumeKHR, spv.CapabilityBitInstructions, spv.CapabilityDotProduct,
			spv.CapabilityDotProductInput4x8Bit, spv.CapabilityDotProductInput4x8BitPacked,
			spv.CapabilityAtomicFloat32AddEXT, spv.CapabilityAtomicFloat32MinMaxEXT, spv.CapabilityShaderClockKHR,
			spv.CapabilitySubgroupShuffleINTEL, spv.CapabilitySubgroupBufferBlockIOINTEL, spv.CapabilitySubgroupImageBlockIOINTEL,
		},
	}
	if double {
		s.Capabilities = append(s.Capabilities,
			spv.CapabilityFloat64, spv.CapabilityAtomicFloat64AddEXT, spv.CapabilityAtomicFloat64MinMaxEXT)
	}
	return s
}

// tolerated lists capabilities that compilers built on LLVM declare without asking the
// device. They are hints, or work in the forms that those compilers write.
var tolerated = []uint32{
	spv.CapabilityOptNoneINTEL, spv.CapabilityUnstructuredLoopControlsINTEL, spv.CapabilityMemoryAccessAliasingINTEL,
	spv.CapabilityFPFastMathModeINTEL, spv.CapabilityKernelAttributesINTEL, spv.CapabilityUSMStorageClassesINTEL,
	spv.CapabilityGlobalVariableDecorationsINTEL, spv.CapabilityGlobalVariableHostAccessINTEL,
	spv.CapabilityFPMaxErrorINTEL, spv.CapabilityCacheControlsINTEL, spv.CapabilityRegisterLimitsINTEL,
	spv.CapabilityDebugInfoModuleINTEL, spv.CapabilityFloatControls2,
	spv.CapabilityArbitraryPrecisionIntegersINTEL, spv.CapabilityInt4TypeINTEL, spv.CapabilityFunctionPointersINTEL,
	spv.CapabilityStorageImageReadWithoutFormat, spv.CapabilityStorageImageWriteWithoutFormat, spv.CapabilityVectorAnyINTEL,
	spv.CapabilityUntypedPointersKHR, spv.CapabilityPoisonFreezeKHR, spv.CapabilityFMAKHR,
	spv.CapabilityDenormPreserve, spv.CapabilitySignedZeroInfNanPreserve, spv.CapabilityRoundingModeRTE,
	spv.CapabilityDotProductInputAll, spv.CapabilityGroupUniformArithmeticKHR, spv.CapabilityBFloat16ConversionINTEL,
}

func (r *reader) checkCapability(capability uint32) {
	if !slices.Contains(Supported(r.options.Double).Capabilities, capability) && !slices.Contains(tolerated, capability) {
		refuse("the capability %s is not supported", spv.CapabilityName(capability))
	}
}
