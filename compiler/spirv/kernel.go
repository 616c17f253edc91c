package spirv

import (
	"fmt"
	"strings"

	"gocl/compiler/ir"
	"gocl/compiler/spirv/spv"
	"gocl/target"
)

// addKernel makes a kernel that calls an entry point's function, which may have
// other callers and other names.
func (r *reader) addKernel(entry instruction) (kernel *ir.Function, contracts bool) {
	name, _ := entry.text(2)
	callee := r.want(entry.word(1))
	if entry.word(0) != spv.ExecutionModelKernel || callee.result.op != spv.OpTypeVoid {
		refuse("the entry point '%s' is no kernel", name)
	}
	k := &target.Kernel{Name: name, UniformGroups: r.options.UniformGroups}
	types := make([]ir.Type, len(callee.params))
	pointees := make([]*ir.Layout, len(callee.params))
	for i, p := range callee.params {
		arg, memory := r.argument(p)
		if k.Args, types[i], pointees[i] = append(k.Args, arg), passed(p.typ), memory; arg.Kind == target.ValueArg && memory != nil {
			types[i] = ir.Pointer(ir.Private)
		}
	}
	k.LayOut()
	r.nameTypes(k)
	kernel = ir.NewFunction(name, ir.Void, types...)
	kernel.Linkage, kernel.Kernel, kernel.Pointees = ir.Exported, k, pointees
	b := ir.At(kernel.NewBlock())
	args := make([]*ir.Value, len(types))
	for i, param := range kernel.Params {
		args[i] = b.Convert(ir.OpSpaceCast, callee.ir.Params[i].Type, param)
	}
	b.Call(callee.ir, args...)
	b.Return(nil)
	r.out.Functions = append(r.out.Functions, kernel)
	if contracts = r.applyModes(k, r.modes[entry.word(1)]); k.IsInitializerOrFinalizer() {
		if len(k.Args) > 0 || k.RequiredGroupSize != [3]uint32{} && k.RequiredGroupSize != [3]uint32{1, 1, 1} {
			refuse("'%s' is an initialiser or a finaliser, and so can have neither arguments nor a work-group", name)
		}
		kernel.Name, kernel.Linkage = k.Name, ir.Internal // every module may have some
	}
	return kernel, contracts
}

// argument describes a kernel's parameter, and the memory that it points to or is passed in.
func (r *reader) argument(p parameter) (arg target.Arg, memory *ir.Layout) {
	t := p.typ
	arg = target.Arg{Name: r.names[p.id], Size: int(t.layout.Size), Align: int(t.layout.Align), Opaque: t.opaque}
	switch {
	case t.op == spv.OpTypeImage:
		arg.Kind, arg.Shape, arg.Access = target.ImageArg, t.shape, t.access
	case t.op == spv.OpTypeSampler:
		arg.Kind = target.SamplerArg
	case t.op == spv.OpTypePipe:
		arg.Kind = target.GlobalArg
	case t.isAggregate():
		memory = t.layout
	case t.op == spv.OpTypePointer && r.hasAttribute(p.id, spv.FunctionParameterAttributeByVal):
		memory = p.passedByValue().sized()
		arg.Size, arg.Align = int(memory.Size), int(memory.Align)
	case t.op == spv.OpTypePointer:
		arg.Kind, memory = pointerKind(t.ir.Space), t.pointee().layout
		arg.Const = t.ir.Space == ir.Constant || r.hasAttribute(p.id, spv.FunctionParameterAttributeNoWrite)
		arg.Restrict = r.has(p.id, spv.DecorationRestrict) || r.hasAttribute(p.id, spv.FunctionParameterAttributeNoAlias)
		arg.Volatile = r.has(p.id, spv.DecorationVolatile)
	case t.ir.Kind == ir.KindBool || t.op == spv.OpTypeEvent || t.op == spv.OpTypeDeviceEvent || t.op == spv.OpTypeReserveId:
		refuse("a kernel cannot take a value from %v", t.op)
	}
	return arg, memory
}

func pointerKind(space ir.Space) target.ArgKind {
	switch space {
	case ir.Global:
		return target.GlobalArg
	case ir.Constant:
		return target.ConstantArg
	case ir.Local:
		return target.LocalArg
	}
	refuse("a kernel cannot take a %v pointer", space)
	return 0
}

// nameTypes reads the string in which LLVM's translator records the source's types.
func (r *reader) nameTypes(k *target.Kernel) {
	names := strings.Split(strings.TrimSuffix(r.argumentTypes[k.Name], ","), ",")
	if len(names) != len(k.Args) {
		return
	}
	for i, name := range names {
		k.Args[i].TypeName = name
	}
}

// applyModes reports whether the kernel allows contraction.
func (r *reader) applyModes(k *target.Kernel, modes []instruction) (contracts bool) {
	contracts = true
	var attributes []string
	for _, mode := range modes {
		switch mode.word(0) {
		case spv.ExecutionModeLocalSize, spv.ExecutionModeLocalSizeId:
			k.RequiredGroupSize = r.groupSize(mode)
			attributes = append(attributes, sizeAttribute("reqd_work_group_size", k.RequiredGroupSize))
		case spv.ExecutionModeLocalSizeHint, spv.ExecutionModeLocalSizeHintId:
			attributes = append(attributes, sizeAttribute("work_group_size_hint", r.groupSize(mode)))
		case spv.ExecutionModeSubgroupSize:
			k.RequiredSubGroupSize = int(mode.word(1))
		case spv.ExecutionModeContractionOff:
			contracts = false
		case spv.ExecutionModeFPFastMathDefault:
			contracts = contracts && r.integer(mode.word(2))&spv.FPFastMathModeAllowContract != 0
		case spv.ExecutionModeInitializer:
			k.Name = target.Initializer
		case spv.ExecutionModeFinalizer:
			k.Name = target.Finalizer
		}
	}
	k.Attributes = strings.Join(attributes, " ")
	return contracts
}

func (r *reader) groupSize(mode instruction) (size [3]uint32) {
	for i := range size {
		if size[i] = mode.word(1 + i); mode.op == spv.OpExecutionModeId {
			size[i] = uint32(r.integer(size[i]))
		}
		if size[i] == 0 {
			refuse("a work-group size is zero")
		}
	}
	return size
}

func sizeAttribute(name string, size [3]uint32) string {
	return fmt.Sprintf("%s(%d,%d,%d)", name, size[0], size[1], size[2])
}
