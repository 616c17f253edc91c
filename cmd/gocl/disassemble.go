package main

import (
	"fmt"
	"strings"

	"golang.org/x/arch/x86/x86asm"

	"gocl/target"
)

// disassemble lists instructions up to the constants, which start where the
// first of them that an instruction names lies. A comment stands wherever the source line changes.
func disassemble(name string, code []byte, m *target.CodeMap) []byte {
	text, last := fmt.Appendf(nil, "%s:\n", name), ""
	for at, end := 0, len(code); at < end; {
		for _, f := range m.Functions[:len(m.Functions)-1] {
			if f.Start == at {
				text = fmt.Appendf(text, "; function %s\n", f.Name)
			}
		}
		if line := m.LineAt(at); line.Line != 0 && m.Place(line.File, line.Line) != last {
			last = m.Place(line.File, line.Line)
			text = fmt.Appendf(text, "; %s: %s\n", last, strings.TrimSpace(m.Line(line.File, line.Line)))
		}
		inst, err := x86asm.Decode(code[at:end], 64)
		if err != nil || inst.Op == 0 {
			text = fmt.Appendf(text, "%6x:  (bad) %02x\n", at, code[at])
			at++
			continue
		}
		if inst.Op == x86asm.VZEROUPPER {
			inst.Len = 3 // the decoder takes the next byte too
		}
		for i, arg := range inst.Args {
			// The decoder drops RIP from vector instructions. The code has no absolute address.
			if memory, ok := arg.(x86asm.Mem); ok && (memory.Base == x86asm.RIP || memory.Base|memory.Index == 0) {
				memory.Base = x86asm.RIP
				inst.Args[i] = memory
				end = min(end, at+inst.Len+int(int32(memory.Disp)))
			}
		}
		text = fmt.Appendf(text, "%6x:  %s\n", at, x86asm.IntelSyntax(inst, uint64(at), nil))
		at += inst.Len
	}
	return text
}
