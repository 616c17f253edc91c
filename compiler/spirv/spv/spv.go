// Package spv holds the numbers and names of SPIR-V, for its reader and its writer.
package spv

import (
	"strconv"
	"strings"
	"sync"
)

//go:generate go run ./gen

// Magic is a module's first word.
const Magic = 0x07230203

// IntelCycleCounter is the function that Intel's compiler reads a sub-group's clock with.
const IntelCycleCounter = "__builtin_IB_read_cycle_counter"

// Op is an opcode.
type Op uint16

// What is newer than the distribution's grammar.
const (
	CapabilityGlobalVariableHostAccessINTEL = 6187
	CapabilityFPMaxErrorINTEL               = 6169
	CapabilityCacheControlsINTEL            = 6441
	CapabilityRegisterLimitsINTEL           = 6460
	CapabilityInt4TypeINTEL                 = 5112
	CapabilityFloatControls2                = 6029
	DecorationHostAccessINTEL               = 6188

	CapabilityBFloat16ConversionINTEL    = 6115
	OpConvertFToBF16INTEL             Op = 6116
	OpConvertBF16ToFINTEL             Op = 6117

	CapabilityUntypedPointersKHR   = 4473
	CapabilityPoisonFreezeKHR      = 5156
	CapabilityFMAKHR               = 6030
	ExecutionModeFPFastMathDefault = 6028
	FPFastMathModeAllowContract    = 0x10000
	FPFastMathModeAllowReassoc     = 0x20000

	OpTypeUntypedPointerKHR            Op = 4417
	OpUntypedVariableKHR               Op = 4418
	OpUntypedAccessChainKHR            Op = 4419
	OpUntypedInBoundsAccessChainKHR    Op = 4420
	OpUntypedPtrAccessChainKHR         Op = 4423
	OpUntypedInBoundsPtrAccessChainKHR Op = 4424
	OpUntypedPrefetchKHR               Op = 4426
	OpFmaKHR                           Op = 4427
	OpUntypedGroupAsyncCopyKHR         Op = 4434
	OpPoisonKHR                        Op = 5158
	OpFreezeKHR                        Op = 5159

	// The first edition of host access, which DPC++ still writes.
	CapabilityGlobalVariableDecorationsINTEL = 6146
	DecorationHostAccessFirstEditionINTEL    = 6147
)

// nameTable parses a list of "number=name" when it is first needed.
func nameTable(list string) func() map[uint32]string {
	return sync.OnceValue(func() map[uint32]string {
		names := map[uint32]string{}
		for entry := range strings.FieldsSeq(list) {
			number, name, _ := strings.Cut(entry, "=")
			n, _ := strconv.ParseUint(number, 10, 32)
			names[uint32(n)] = name
		}
		return names
	})
}

var (
	opNames         = nameTable(opList)
	capabilityNames = nameTable(capabilityList)
	// ExtendedNames names the instructions of OpenCL.std. The caller must not change the map.
	ExtendedNames = nameTable(extendedList)
)

func (op Op) String() string {
	if name, ok := opNames()[uint32(op)]; ok {
		return "Op" + name
	}
	return "opcode " + strconv.Itoa(int(op))
}

// CapabilityName names a capability, or else gives its number.
func CapabilityName(capability uint32) string {
	if name, ok := capabilityNames()[capability]; ok {
		return name
	}
	return strconv.Itoa(int(capability))
}

// ExtendedNumber finds an instruction of OpenCL.std by its name.
func ExtendedNumber(name string) (number uint32, ok bool) {
	number, ok = extendedNumbers()[name]
	return number, ok
}

var extendedNumbers = sync.OnceValue(func() map[string]uint32 {
	numbers := map[string]uint32{}
	for number, name := range ExtendedNames() {
		numbers[name] = number
	}
	return numbers
})
