package check

import (
	"strings"

	"gocl/compiler/builtins"
	"gocl/compiler/clc/source"
	"gocl/compiler/clc/syntax"
	"gocl/compiler/clc/tree"
	"gocl/compiler/clc/types"
	"gocl/compiler/ir"
	"gocl/target"
)

// The functions of pipes and of device-side enqueue take types that no row of the
// built-ins' table can name. They are checked here and in enqueue.go, and become
// calls of the library's own functions on numbers and addresses.

func (c *Checker) pipeOf(packet types.Type, pos source.Pos) types.Type {
	switch {
	case !c.Pipes:
		c.fail(pos, "pipes need OpenCL C 2.0 or later; see -cl-std")
	case !packet.IsComplete() || !packet.Kind.IsNumber() && !packet.Kind.IsAggregate() && packet.Kind != types.Pointer:
		c.fail(pos, "a pipe cannot hold type '%v'", packet)
	}
	return types.PipeOf(packet.Plain(), target.NoAccess)
}

// callOpaque returns nil if the name is no function of pipes or of device-side enqueue.
func (c *Checker) callOpaque(callee *syntax.Expr, args []*syntax.Expr) *tree.Expr {
	name := callee.Name.Text
	check, arity := pipeFunction(name)
	isOn := c.Pipes
	if check == nil {
		check, arity = enqueueFunction(name)
		isOn = c.Enqueue
	}
	switch {
	case check == nil:
		return nil
	case !isOn:
		c.fail(callee.Pos, "'%s' needs OpenCL C 2.0 or later; see -cl-std", name)
	case arity != anyArity && len(args) != arity:
		c.fail(callee.Pos, "'%s' takes %d argument(s), not %d", name, arity, len(args))
	}
	return check(intrinsicCall{c, name, name, callee.Pos, args})
}

// library calls one of the library's own functions. Opaque arguments pass as they are.
func (c intrinsicCall) library(name string, result types.Type, args ...*tree.Expr) *tree.Expr {
	language := c.Language
	language.Library = true
	f := builtinFunction(&builtins.Overloads("__gocl_"+name, language)[0])
	f.Name = f.Builtin.Symbol()
	x := c.node(tree.Call, result, c.pos, nil, nil)
	x.Func, x.Args = f, args
	for i, param := range f.Type.Params {
		if t := args[i].Type; t.IsScalar() {
			args[i] = c.convert(args[i], param)
		}
	}
	return x
}

func (c intrinsicCall) handle(i int, kind types.Kind) *tree.Expr {
	return c.assignable(c.value(c.args[i]), types.Handle(kind))
}

// pointerTo converts an argument to a generic pointer.
func (c intrinsicCall) pointerTo(i int, elem types.Type, isConst bool) *tree.Expr {
	elem.Const = isConst
	return c.assignable(c.value(c.args[i]), types.PointerTo(elem.In(ir.Generic)))
}

func pipeFunction(name string) (intrinsicCheck, int) {
	switch name {
	case "read_pipe", "write_pipe":
		return intrinsicCall.movePacket, anyArity
	case "get_pipe_num_packets", "get_pipe_max_packets":
		return intrinsicCall.pipeQuery, 1
	case "is_valid_reserve_id":
		return func(c intrinsicCall) *tree.Expr {
			return c.library("is_valid", types.Scalar(types.Bool), c.handle(0, types.ReserveID))
		}, 1
	}
	switch strings.TrimPrefix(strings.TrimPrefix(name, "work_group_"), "sub_group_") {
	case "reserve_read_pipe", "reserve_write_pipe", "commit_read_pipe", "commit_write_pipe":
		return intrinsicCall.reservation, 2
	}
	return nil, 0
}

func (c intrinsicCall) pipe() *tree.Expr {
	return c.operand(0, func(t types.Type) bool { return t.Kind == types.Pipe }, "a pipe")
}

// pipeEnd returns the first argument, and the library's number for the end that the function uses.
func (c intrinsicCall) pipeEnd() (pipe, end *tree.Expr) {
	pipe, reads := c.pipe(), strings.Contains(c.name, "read")
	if reads != (pipe.Type.Access == target.ReadOnly) {
		c.fail(pipe.Pos, "'%s' cannot use a '%v'", c.name, pipe.Type.Plain())
	}
	return pipe, c.truth(reads)
}

func (c intrinsicCall) movePacket() *tree.Expr {
	if len(c.args) != 2 && len(c.args) != 4 {
		c.fail(c.pos, "'%s' takes 2 or 4 arguments, not %d", c.name, len(c.args))
	}
	pipe, end := c.pipeEnd()
	name, args, t := "pipe_move_one", []*tree.Expr{pipe, end}, pipe.Type.Elem
	if len(c.args) == 4 {
		name, args = "pipe_move", append(args, c.handle(1, types.ReserveID), c.argument(2, types.UInt))
	}
	packet := c.pointer(len(c.args) - 1)
	if elem := packet.Type.Elem; !types.Same(elem, t) || c.name == "read_pipe" && (elem.Const || elem.Space == ir.Constant) {
		c.fail(packet.Pos, "'%s' needs a pointer to '%v', not '%v'", c.name, t, packet.Type)
	} else if elem.Space == ir.Constant {
		packet = c.convert(packet, types.PointerTo(t.In(ir.Global)))
	}
	return c.library(name, types.Scalar(types.Int), append(args, packet, c.int(t.Size()), c.int(min(t.Align(), packet.Type.Elem.Align())))...)
}

func (c intrinsicCall) reservation() *tree.Expr {
	pipe, end := c.pipeEnd()
	name := "pipe_" + strings.TrimSuffix(strings.TrimSuffix(c.name, "_read_pipe"), "_write_pipe")
	if strings.HasSuffix(name, "commit") {
		return c.library(name, types.Scalar(types.Void), pipe, end, c.handle(1, types.ReserveID))
	}
	return c.library(name, types.Handle(types.ReserveID), pipe, end, c.argument(1, types.UInt))
}

func (c intrinsicCall) pipeQuery() *tree.Expr {
	if c.name == "get_pipe_max_packets" {
		return c.library("pipe_capacity", types.Scalar(types.UInt), c.pipe())
	}
	return c.library("pipe_packets", types.Scalar(types.UInt), c.pipe())
}
