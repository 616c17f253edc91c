package check

import (
	"fmt"
	"strings"

	"gocl/compiler/clc/source"
	"gocl/compiler/clc/syntax"
	"gocl/compiler/clc/token"
	"gocl/compiler/clc/tree"
	"gocl/compiler/clc/types"
	"gocl/compiler/ir"
	"gocl/target"
)

// declareKernel checks the restrictions of section 6.11, and describes the kernel to the runtime.
func (c *Checker) declareKernel(f *tree.Function, decl *syntax.Decl, d *syntax.Declarator, t types.Type) {
	if f.Kernel == nil {
		f.Kernel = &target.Kernel{Name: strings.Clone(d.Name.Text), UniformGroups: c.UniformGroups || c.Version < 200}
	}
	switch {
	case t.Elem.Kind != types.Void:
		c.fail(d.Pos, "a kernel must return void")
	case f.Linkage == ir.Internal:
		c.fail(d.Pos, "a kernel cannot be static")
	case f.Name == "main":
		c.fail(d.Pos, "a kernel cannot be called 'main'")
	}
	for _, list := range [...][]syntax.Attribute{decl.Attributes, d.Attributes} {
		for i := range list {
			c.kernelAttribute(f.Kernel, &list[i])
		}
	}
	if f.Body != nil || len(d.Steps) == 0 {
		return // the definition's names stand
	}
	f.Kernel.Args = make([]target.Arg, len(t.Params))
	for i, param := range t.Params {
		declared := d.Steps[len(d.Steps)-1].Params[i]
		c.checkArgument(param, declared.Declarators[0].Pos)
		f.Kernel.Args[i] = describeArgument(param, declared)
	}
	f.Kernel.LayOut()
}

func (c *Checker) kernelAttribute(k *target.Kernel, a *syntax.Attribute) {
	var operands string
	switch a.Name {
	case "reqd_work_group_size", "work_group_size_hint":
		size := c.attributeInts(a, 3)
		operands = fmt.Sprintf("%d,%d,%d", size[0], size[1], size[2])
		if a.Name == "reqd_work_group_size" {
			k.RequiredGroupSize = [3]uint32{uint32(size[0]), uint32(size[1]), uint32(size[2])}
		}
	case "intel_reqd_sub_group_size":
		k.RequiredSubGroupSize = int(c.attributeInts(a, 1)[0])
		operands = fmt.Sprint(k.RequiredSubGroupSize)
	case "vec_type_hint":
		operands = c.hintedType(a).Plain().String()
	default:
		return
	}
	if text := a.Name + "(" + operands + ")"; !strings.Contains(k.Attributes, text) {
		k.Attributes = strings.TrimSpace(k.Attributes + " " + text)
	}
}

func (c *Checker) hintedType(a *syntax.Attribute) (t types.Type) {
	if len(a.Args) == 1 && a.Args[0].Kind == syntax.TypeName {
		t = c.typeOf(a.Args[0])
	}
	if t.Core == nil || !t.Kind.IsNumber() {
		c.fail(a.Pos, "attribute 'vec_type_hint' takes a scalar or vector type")
	}
	return t
}

func (c *Checker) checkArgument(t types.Type, pos source.Pos) {
	switch {
	case t.Kind == types.Pointer && (t.Elem.Space == ir.Private || t.Elem.Space == ir.Generic):
		c.log.Errorf(pos, "a kernel's pointer must point to the global, constant or local address space")
	case t.Kind == types.Pointer && t.Elem.Kind == types.Pointer && c.Version < 200:
		c.log.Errorf(pos, "before OpenCL C 2.0, a kernel cannot take a pointer to a pointer")
	case t.Kind == types.Record && t.Record.HoldsPointer && c.Version < 200:
		c.log.Errorf(pos, "before OpenCL C 2.0, a kernel cannot take a structure that holds a pointer")
	case t.Kind == types.Bool || t.Kind == types.Event || t.Kind == types.DeviceEvent || t.Kind == types.ReserveID ||
		t.Kind == types.Record && t.Record.HoldsBool:
		c.log.Errorf(pos, "a kernel cannot take type '%v'", t)
	case t.IsSize && t.Kind != types.Pointer || t.Kind == types.Record && t.Record.HoldsSize:
		// AMD's samples do this, and on every device the size is the host's.
		c.log.Warnf(source.SizeArgument, pos, "a kernel that takes size_t, ptrdiff_t, intptr_t or uintptr_t is not portable")
	}
}

func describeArgument(t types.Type, decl *syntax.Decl) target.Arg {
	arg := target.Arg{Size: int(t.Size()), Align: int(t.Plain().Align()), TypeName: argumentTypeName(t, decl)}
	if name := decl.Declarators[0].Name; name != nil {
		arg.Name = strings.Clone(name.Text)
	}
	switch t.Kind {
	case types.Image:
		arg.Kind, arg.Shape, arg.Access = target.ImageArg, t.Shape, t.Access
	case types.Pipe:
		arg.Kind, arg.Opaque = target.GlobalArg, target.ReadPipe+target.Opaque(t.Access-target.ReadOnly)
	case types.Queue:
		arg.Opaque = target.DeviceQueue
	case types.Sampler:
		arg.Kind = target.SamplerArg
	case types.Pointer:
		kinds := [ir.Generic + 1]target.ArgKind{ir.Global: target.GlobalArg, ir.Constant: target.ConstantArg, ir.Local: target.LocalArg}
		arg.Kind, arg.Const = kinds[t.Elem.Space], t.Elem.Const || t.Elem.Space == ir.Constant
		arg.Volatile, arg.Restrict = t.Elem.Volatile, t.Restrict
	}
	return arg
}

// argumentTypeName is CL_KERNEL_ARG_TYPE_NAME: the type as declared, without qualifiers.
func argumentTypeName(t types.Type, decl *syntax.Decl) string {
	steps := decl.Declarators[0].Steps
	for range steps {
		t = t.Elem
	}
	if t.Kind == types.Pipe {
		t = t.Elem
	}
	var name string
	switch {
	case t.Kind == types.Image:
		name = types.ImageName(t.Shape)
	case decl.TypeName != nil:
		name = strings.Clone(decl.TypeName.Text)
	case decl.Tagged != nil && decl.Tagged.Keyword == token.Enum && decl.Tagged.Tag != nil:
		name = "enum " + decl.Tagged.Tag.Text
	default:
		name = t.Plain().String()
	}
	return name + strings.Repeat("*", len(steps))
}
