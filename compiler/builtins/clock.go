package builtins

import (
	"fmt"
	"strings"

	"gocl/compiler/ir"
)

// clock covers cl_khr_kernel_clock.
func (c *call) clock() *ir.Value {
	if !strings.HasPrefix(c.name, "clock_read_") {
		return nil
	}
	v := c.Emit(ir.OpClock, ir.I64)
	switch t := c.linker.target; {
	case strings.HasSuffix(c.name, "_sub_group"):
		v.Scope = ir.ScopeSubGroup
	case !t.HasSharedClocks():
		c.linker.fail(fmt.Errorf("%s needs a clock that sub-groups share, which %s lacks", c.name, t.Family))
	case strings.HasSuffix(c.name, "_work_group"):
		v.Scope = ir.ScopeWorkGroup
	default:
		v.Scope = ir.ScopeDevice
	}
	return c.Convert(ir.OpBitcast, c.result, v)
}
