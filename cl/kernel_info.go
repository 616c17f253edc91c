package cl

import (
	"cmp"
	"slices"

	"gocl/target"
)

// Info answers clGetKernelInfo.
func (k *Kernel) Info(param uint32) (any, error) {
	switch param {
	case KernelFunctionName:
		return k.signature.Name, nil
	case KernelNumArgs:
		return uint32(len(k.args)), nil
	case KernelReferenceCount:
		return k.references(), nil
	case KernelContext:
		return k.program.context, nil
	case KernelProgram:
		return k.program, nil
	case KernelAttributes:
		if k.program.source == "" && !k.program.linked { // the specification asks this of binaries and SPIR-V
			return "", nil
		}
		return k.signature.Attributes, nil
	}
	return nil, unknownQuery("a kernel", param)
}

var (
	addressQualifiers = [...]uint32{
		target.ValueArg: KernelArgAddressPrivate, target.SamplerArg: KernelArgAddressPrivate,
		target.GlobalArg: KernelArgAddressGlobal, target.ImageArg: KernelArgAddressGlobal,
		target.ConstantArg: KernelArgAddressConstant, target.LocalArg: KernelArgAddressLocal,
	}
	accessQualifiers = [...]uint32{
		target.NoAccess: KernelArgAccessNone, target.ReadOnly: KernelArgAccessReadOnly,
		target.WriteOnly: KernelArgAccessWriteOnly, target.ReadWrite: KernelArgAccessReadWrite,
	}
)

// ArgInfo answers clGetKernelArgInfo.
func (k *Kernel) ArgInfo(index int, param uint32) (any, error) {
	p, err := k.parameter(index)
	if err != nil {
		return nil, err
	}
	var value any
	switch param {
	case KernelArgAddressQualifier:
		value = addressQualifiers[p.Kind]
	case KernelArgAccessQualifier:
		if value = accessQualifiers[p.Access]; p.IsPipe() {
			value = accessQualifiers[target.ReadOnly+target.Access(p.Opaque-target.ReadPipe)]
		}
	case KernelArgTypeName:
		value = p.TypeName
	case KernelArgTypeQualifier:
		value = flagIf(p.Const || p.Kind == target.ConstantArg, KernelArgTypeConst) |
			flagIf(p.Restrict, KernelArgTypeRestrict) | flagIf(p.Volatile, KernelArgTypeVolatile) | flagIf(p.IsPipe(), KernelArgTypePipe)
	case KernelArgName:
		value = p.Name
	default:
		return nil, unknownQuery("a kernel's argument", param)
	}
	if value == "" || k.hidesArgs {
		return nil, k.refuse(KernelArgInfoNotAvailable, index, "is not on record: build with -cl-kernel-arg-info")
	}
	return value, nil
}

// codeFor returns the kernel on a device. nil stands for the program's only one.
func (k *Kernel) codeFor(device *Device) (*kernelCode, error) {
	if device == nil && len(k.program.devices) == 1 {
		device = k.program.devices[0]
	}
	i := slices.Index(k.program.context.devices, device)
	if i < 0 || k.code[i] == nil {
		return nil, Errorf(InvalidDevice, "device is not one that the kernel was built for")
	}
	return k.code[i], nil
}

func (k *kernelCode) maxGroupItems() uint64 {
	limit := k.jit.GroupLimit()
	if required := product(widen3(k.RequiredGroupSize)); required != 0 {
		return min(required, limit)
	}
	return limit
}

// localBytes returns the kernel's local memory, given that of its arguments.
func (k *kernelCode) localBytes(arguments uint64) uint64 {
	if !k.HasLocalArgs() {
		return uint64(k.LocalBytes)
	}
	return target.AlignUp(uint64(k.LocalBytes), target.LocalAlign) + arguments
}

// GroupInfo answers clGetKernelWorkGroupInfo.
func (k *Kernel) GroupInfo(device *Device, param uint32) (any, error) {
	code, err := k.codeFor(device)
	if err != nil {
		return nil, err
	}
	switch param {
	case KernelWorkGroupSize:
		return code.maxGroupItems(), nil
	case KernelCompileWorkGroupSize:
		return widen(code.RequiredGroupSize), nil
	case KernelPreferredWorkGroupSizeMultiple:
		return min(code.jit.PreferredMultiple(), code.maxGroupItems()), nil
	case KernelSpillMemSizeIntel: // registers are allocated only at a launch, and on a GPU by its driver
		return uint64(0), nil
	case KernelPrivateMemSize:
		return uint64(code.PrivateBytes), nil
	case KernelLocalMemSize:
		var total uint64
		for i, a := range k.args {
			if code.Args[i].Kind == target.LocalArg {
				_, total = placeLocal(total, a.local)
			}
		}
		return code.localBytes(total), nil
	}
	return nil, unknownQuery("a kernel's work-groups", param)
}

// SubGroupInfo answers clGetKernelSubGroupInfo. outputSize, the room for the
// answer, says how many dimensions KernelLocalSizeForSubGroupCount is to have.
func (k *Kernel) SubGroupInfo(device *Device, param uint32, input Data, outputSize uint64) (any, error) {
	code, err := k.codeFor(device)
	if err != nil {
		return nil, err
	}
	width := cmp.Or(uint64(code.SubGroupSize), uint64(code.RequiredSubGroupSize), code.executable.device.subGroupSize())
	switch param {
	case KernelMaxNumSubGroups:
		return ceilDiv(code.maxGroupItems(), width), nil
	case KernelCompileSubGroupSizeIntel:
		return uint64(code.RequiredSubGroupSize), nil
	case KernelCompileNumSubGroups:
		return uint64(0), nil
	case KernelMaxSubGroupSizeForNDRange, KernelSubGroupCountForNDRange:
		sizes, err := sizesIn(input, 3)
		if err != nil || param == KernelMaxSubGroupSizeForNDRange {
			return width, err
		}
		local := [3]uint64{1, 1, 1}
		copy(local[:], sizes)
		return ceilDiv(product(local), width), nil
	case KernelLocalSizeForSubGroupCount:
		count, err := sizesIn(input, 1)
		if err != nil {
			return nil, err
		}
		local := code.sizeForSubGroups(count[0], width)
		return local[:max(1, min(outputSize/8, 3))], nil
	}
	return nil, unknownQuery("a kernel's sub-groups", param)
}

// sizesIn returns an array of size_t.
func sizesIn(input Data, most uint64) ([]uint64, error) {
	if input.pointer == nil || input.size == 0 || input.size%8 != 0 || input.size/8 > most {
		return nil, Errorf(InvalidValue, "input_value must hold between 1 and %d values of size_t", most)
	}
	return View[uint64](input), nil
}

// sizeForSubGroups returns a group size that has some number of sub-groups, or zeros.
func (k *kernelCode) sizeForSubGroups(count, width uint64) [3]uint64 {
	local := widen3(k.RequiredGroupSize)
	if local[0] == 0 {
		local = [3]uint64{mulAdd(count, width, 0), 1, 1}
	}
	if items := product(local); count == 0 || items > k.maxGroupItems() || ceilDiv(items, width) != count {
		return [3]uint64{}
	}
	return local
}
