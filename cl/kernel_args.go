package cl

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"
	"unsafe"

	"gocl/target"
)

// LocalMemory is the value of a local argument: its size in bytes.
type LocalMemory uint64

// argument is what a launch needs to know of an argument, beside the block.
type argument struct {
	set bool
	// mem is not held, as the specification asks.
	mem *Mem
	// pointer is shared memory, or the host's own.
	pointer unsafe.Pointer
	// address is on the device, in a buffer.
	address uint64
	local   uint64
}

const handleSize = 8

func (k *Kernel) parameter(index int) (*target.Arg, error) {
	if index < 0 || index >= len(k.args) {
		return nil, Errorf(InvalidArgIndex, "kernel %s has no argument %d: it takes %d", k.signature.Name, index, len(k.args))
	}
	return &k.signature.Args[index], nil
}

// refuse returns an error about an argument.
func (k *Kernel) refuse(code Code, index int, format string, args ...any) error {
	p, declared := &k.signature.Args[index], ""
	if p.Name != "" {
		declared = " (" + strings.TrimSpace(p.TypeName+" "+p.Name) + ")"
	}
	return Errorf(code, "argument %d%s of kernel %s %s", index, declared, k.signature.Name, fmt.Sprintf(format, args...))
}

func (k *Kernel) store(index int, a argument, value []byte) {
	if !k.args[index].set {
		k.unset--
	}
	a.set = true
	k.args[index] = a
	copy(k.block[k.signature.Args[index].Offset:], value)
}

// SetArgs sets the first arguments, as SetArg does.
func (k *Kernel) SetArgs(values ...any) error {
	for i, value := range values {
		if err := k.SetArg(i, value); err != nil {
			return err
		}
	}
	return nil
}

// SetArg sets an argument to a *Mem, a *Sampler, a *Queue on the device, LocalMemory, the Data of
// shared memory, nil for a null pointer, or a value of fixed size such as an
// int32 or a [4]float32. A struct must spell out its padding.
//
// A number must have the parameter's type: a half's bits are a uint16, and an
// integer of the other signedness will do if the parameter can hold its value.
// SetRawArg takes any bytes.
func (k *Kernel) SetArg(index int, value any) error {
	p, err := k.parameter(index)
	if err != nil {
		return err
	}
	switch v := value.(type) {
	case nil:
		return k.setMem(index, nil)
	case *Mem:
		return k.setMem(index, v)
	case *Sampler:
		return k.setSampler(index, v)
	case *Queue:
		return k.setDeviceQueue(index, v)
	case Data:
		return k.SetPointerArg(index, v.pointer)
	case LocalMemory:
		if p.Kind == target.LocalArg {
			return k.SetRawArg(index, Raw(nil, uint64(v)), nil)
		}
	default:
		if p.Kind == target.ValueArg {
			return k.setValue(index, value)
		}
	}
	return k.refuse(InvalidArgValue, index, "does not take a %T", value)
}

// SetRawArg is clSetKernelArg. lookup returns the *Mem or *Sampler of a handle, or nil.
func (k *Kernel) SetRawArg(index int, value Data, lookup func(handle uintptr) any) error {
	p, err := k.parameter(index)
	if err != nil {
		return err
	}
	switch p.Kind {
	case target.LocalArg:
		if value.pointer != nil {
			return k.refuse(InvalidArgValue, index, "is local, so arg_value must be null")
		}
		k.store(index, argument{local: value.size}, nil)
		return nil
	case target.ValueArg:
		if value.pointer == nil {
			return k.refuse(InvalidArgValue, index, "needs a value, but arg_value is null")
		}
		if value.size != uint64(p.Size) {
			return k.refuse(InvalidArgSize, index, "has %d bytes, not %d", p.Size, value.size)
		}
		if p.Opaque == target.DeviceQueue {
			return k.setHandle(index, p.Kind, value, lookup)
		}
		k.store(index, argument{}, View[byte](value))
		return nil
	default:
		return k.setHandle(index, p.Kind, value, lookup)
	}
}

func (k *Kernel) setHandle(index int, kind target.ArgKind, value Data, lookup func(uintptr) any) error {
	if value.size != handleSize {
		return k.refuse(InvalidArgSize, index, "takes a handle of %d bytes, not %d", handleSize, value.size)
	}
	var object any
	if value.pointer != nil {
		if handle := uintptr(binary.NativeEndian.Uint64(View[byte](value))); handle != 0 {
			if object = lookup(handle); object == nil {
				object = handle
			}
		}
	}
	if kind == target.SamplerArg {
		sampler, _ := object.(*Sampler)
		return k.setSampler(index, sampler)
	}
	if kind == target.ValueArg {
		queue, _ := object.(*Queue)
		return k.setDeviceQueue(index, queue)
	}
	m, _ := object.(*Mem)
	if m == nil && object != nil {
		return k.refuse(InvalidMemObject, index, "was given something that is not a memory object")
	}
	return k.setMem(index, m)
}

func takesPointer(p *target.Arg) bool {
	return p.Kind == target.GlobalArg && !p.IsPipe() || p.Kind == target.ConstantArg
}

func (k *Kernel) setMem(index int, m *Mem) error {
	switch p := &k.signature.Args[index]; {
	case m != nil && m.context != k.program.context:
		return k.refuse(InvalidContext, index, "was given a memory object of another context")
	case p.IsPipe():
		if m == nil || m.pipe == nil {
			return k.refuse(InvalidMemObject, index, "takes a pipe")
		}
	case takesPointer(p):
		if m != nil && (m.image != nil || m.pipe != nil) {
			return k.refuse(InvalidMemObject, index, "takes a buffer, not an image or a pipe")
		}
		if m != nil && m.flags&MemImmutableExt != 0 && !p.Const && !p.Unwritten && p.Kind != target.ConstantArg {
			return k.refuse(InvalidArgValue, index, "may be written, but the buffer is immutable")
		}
	case p.Kind != target.ImageArg:
		return k.refuse(InvalidArgValue, index, "does not take a memory object")
	case m == nil || m.image == nil || !m.image.fits(p.Shape):
		return k.refuse(InvalidMemObject, index, "takes an image of its own type")
	case p.Access == target.ReadOnly && m.flags&MemWriteOnly != 0, p.Access == target.WriteOnly && m.flags&MemReadOnly != 0,
		p.Access != target.ReadOnly && m.flags&MemImmutableExt != 0:
		return k.refuse(InvalidArgValue, index, "has an access qualifier that the image's flags forbid")
	}
	var null [handleSize]byte
	k.store(index, argument{mem: m}, null[:])
	return nil
}

func (k *Kernel) setSampler(index int, s *Sampler) error {
	switch {
	case k.signature.Args[index].Kind != target.SamplerArg:
		return k.refuse(InvalidArgValue, index, "does not take a sampler")
	case s == nil:
		return k.refuse(InvalidSampler, index, "takes a sampler")
	case s.context != k.program.context:
		return k.refuse(InvalidContext, index, "was given a sampler of another context")
	}
	k.store(index, argument{}, bytesOf(&s.value))
	return nil
}

// SetPointerArg sets an argument to an address in shared memory or, for the CPU, in any of the host's.
func (k *Kernel) SetPointerArg(index int, pointer unsafe.Pointer) error {
	p, err := k.parameter(index)
	if err != nil {
		return err
	}
	if !takesPointer(p) {
		return k.refuse(InvalidArgValue, index, "is not a pointer to global or constant memory")
	}
	address := uintptr(pointer)
	k.store(index, argument{pointer: pointer}, bytesOf(&address))
	return nil
}

// SetExecInfo is clSetKernelExecInfo. All shared memory is always within a
// kernel's reach, so for that it only stops the runtime from taking buffers for distinct.
func (k *Kernel) SetExecInfo(param uint32, value Data) error {
	if value.pointer == nil && value.size > 0 {
		return Errorf(InvalidValue, "param_value is null")
	}
	setting := slices.Index(execSettings[:], param)
	on := value.size > 0
	switch {
	case setting < 0:
		return Errorf(InvalidValue, "param_name %#x is not a kernel's setting", param)
	case param == KernelExecInfoSVMPtrs || param == KernelExecInfoUSMPtrsIntel || param == KernelExecInfoDevicePtrsExt:
		if value.size%handleSize != 0 {
			return Errorf(InvalidValue, "param_value_size %d is not that of an array of pointers", value.size)
		}
	case value.size != 4:
		return Errorf(InvalidValue, "param_value_size %d is not that of a cl_bool", value.size)
	default:
		on = binary.NativeEndian.Uint32(View[byte](value)) != False
	}
	if on && param == KernelExecInfoSVMFineGrainSystem && !k.program.context.anySVM(DeviceSVMFineGrainSystem) {
		return Errorf(InvalidOperation, "no device of the context supports fine-grained system SVM")
	}
	if param == KernelExecInfoDevicePtrsExt {
		k.addresses = slices.Clone(View[uint64](value))
	}
	k.indirect = k.indirect&^(1<<setting) | uint8(flagIf(on, 1<<setting))
	return nil
}

// The bits of the first two settings.
const systemSVM, devicePointers = 1, 2

var execSettings = [...]uint32{
	KernelExecInfoSVMFineGrainSystem, KernelExecInfoDevicePtrsExt, KernelExecInfoSVMPtrs, KernelExecInfoUSMPtrsIntel,
	KernelExecInfoIndirectHostAccessIntel, KernelExecInfoIndirectDeviceAccessIntel, KernelExecInfoIndirectSharedAccessIntel,
}

// placeLocal adds a local argument to those that take total bytes, and returns its slot and the new total.
func placeLocal(total, size uint64) (target.LocalSlot, uint64) {
	offset := target.AlignUp(total, target.LocalAlign)
	// Anything near the cap is refused at the launch.
	return target.LocalSlot{Offset: uint32(offset), Size: uint32(size)}, offset + min(size, math.MaxUint32)
}
