package amdgpu

import (
	"fmt"
	"strconv"

	"gocl/compiler/ir"
)

func label(b *ir.Block) string { return "%b" + strconv.Itoa(int(b.ID)) }

// appendBody writes the blocks, after the allocas. Phis come last, when their operands have names.
func (e *emitter) appendBody(text []byte, f *ir.Function) []byte {
	order := f.ReversePostorder()
	e.emit("br label %s", label(f.Entry()))
	text = append(text, e.code...)
	bodies := make([][]byte, f.NumBlocks())
	for _, b := range order {
		e.code = nil
		for _, phi := range b.Phis {
			e.names[phi.ID] = "%p" + strconv.Itoa(int(phi.ID))
		}
		for _, v := range b.Values {
			e.names[v.ID] = e.value(v)
		}
		e.exit(b)
		bodies[b.ID] = e.code
	}
	for _, b := range order {
		text = append(append(text, label(b)[1:]...), ":\n"...)
		for _, phi := range b.Phis {
			text = e.appendPhi(text, phi, bodies)
		}
		text = append(text, bodies[b.ID]...)
	}
	return text
}

func (e *emitter) appendPhi(text []byte, phi *ir.Value, bodies [][]byte) []byte {
	text = fmt.Appendf(text, "  %s = phi %s", e.name(phi), e.typeName(phi.Type))
	for i, pred := range phi.Block.Preds {
		if bodies[pred.ID] != nil {
			for range edgeCount(pred, phi.Block) {
				text = fmt.Appendf(text, " [%s, %s],", e.name(phi.Args[i]), label(pred))
			}
		}
	}
	return append(text[:len(text)-1], '\n')
}

// edgeCount counts edges as LLVM does, with one for each case of a switch.
func edgeCount(from, to *ir.Block) (count int) {
	if from.Exit != ir.Switch || from.Succs[0] == to {
		count++
	}
	for _, c := range from.Cases {
		if from.Succs[c.Succ] == to {
			count++
		}
	}
	return count
}

func (e *emitter) exit(b *ir.Block) {
	switch b.Exit {
	case ir.Return, ir.Unreachable:
		e.ret(b.Func.Result, b.Control)
	case ir.Jump:
		e.emit("br label %s", label(b.Succs[0]))
	case ir.Branch:
		e.emit("br %s, label %s, label %s", e.typed(b.Control), label(b.Succs[0]), label(b.Succs[1]))
	case ir.Switch:
		e.emit("switch %s, label %s [", e.typed(b.Control), label(b.Succs[0]))
		for _, c := range b.Cases {
			e.emit("  %s %d, label %s", e.typeName(b.Control.Type), int64(c.Bits), label(b.Succs[c.Succ]))
		}
		e.emit("]")
	}
}
