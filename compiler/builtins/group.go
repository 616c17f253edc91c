package builtins

import (
	"gocl/compiler/ir"
	"gocl/target"
)

// subGroup covers the operations from which lib builds the functions of
// sub-groups and work-groups.
func (c *call) subGroup() *ir.Value {
	switch c.name {
	case "get_sub_group_local_id":
		return c.Emit(ir.OpSubGroupLane, ir.I32)
	case "get_max_sub_group_size":
		return c.Int(ir.I32, int64(c.linker.target.SubGroupSize))
	case "__gocl_ballot":
		return c.Emit(ir.OpBallot, ir.I64, c.args[0])
	case "sub_group_shuffle", "sub_group_broadcast", "sub_group_non_uniform_broadcast":
		if c.result.IsVector() {
			return nil
		}
		bits := c.bits(c.args[0])
		word := c.Convert(ir.OpZExt, ir.Int(max(bits.Type.Bits(), 32)), bits)
		moved := c.Emit(ir.OpShuffle, word.Type, word, c.args[1])
		return c.Convert(ir.OpBitcast, c.result, c.Convert(ir.OpTrunc, bits.Type, moved))
	case "__gocl_group_slots":
		count := int64(target.MaxGroupItems / c.linker.target.SubGroupSize)
		if c.linker.target.ISA.IsCPU() {
			const widestGang = 64
			count = target.MaxGroupItems + widestGang
		}
		layout := ir.ArrayOf(ir.LayoutOf(ir.I64), 2*count)
		slots := ir.Variable{Name: ir.GroupSlots, Space: ir.Local, Layout: layout, Align: layout.Align}
		return c.Address(c.AddressOf(c.linker.adoptVariable(&slots)), c.args[0], 8*count, 0)
	}
	return nil
}
