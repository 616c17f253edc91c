package main

import (
	"fmt"

	"gocl/compiler"
	"gocl/target"
)

// explainAll prints the remarks on each CPU's code, if they were asked for.
func (c *compilation) explainAll(con console, programs []*compiler.Program, targets []*target.Target) error {
	for i, p := range programs {
		if !c.explain || !targets[i].ISA.IsCPU() {
			continue
		}
		m, err := p.Portable()
		if err != nil {
			return err
		}
		report, err := c.eachKernel(p, func(k *compiler.Kernel) (text []byte, err error) {
			remarks, err := k.Remarks(c.variant)
			for _, r := range remarks {
				if r.Pos.Line != 0 && int(r.Pos.File) < len(m.Files) {
					text = fmt.Appendf(text, "%s:%d: ", m.Files[r.Pos.File], r.Pos.Line)
				}
				text = fmt.Appendf(text, "%s: %s (%d, on %s)\n", k.Name, r.What, r.Count, targets[i].Family)
			}
			return text, err
		})
		if err != nil {
			return err
		}
		con.warnf("%s", report)
	}
	return nil
}
