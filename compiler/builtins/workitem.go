package builtins

import "gocl/compiler/ir"

func (c *call) workItem() *ir.Value {
	switch c.name {
	case "get_work_dim":
		return c.query(ir.QueryWorkDim, 0)
	case "__gocl_enqueue_log":
		return c.query(ir.QueryEnqueueLog, 0)
	case "get_global_id":
		return c.queryDimension(ir.QueryGlobalID, 0)
	case "get_local_id":
		return c.queryDimension(ir.QueryLocalID, 0)
	case "get_group_id":
		return c.queryDimension(ir.QueryGroupID, 0)
	case "get_global_offset":
		return c.queryDimension(ir.QueryGlobalOffset, 0)
	case "get_global_size":
		return c.queryDimension(ir.QueryGlobalSize, 1)
	case "get_local_size":
		return c.queryDimension(ir.QueryLocalSize, 1)
	case "get_enqueued_local_size":
		return c.queryDimension(ir.QueryEnqueuedLocalSize, 1)
	case "get_num_groups":
		return c.queryDimension(ir.QueryNumGroups, 1)
	}
	return nil
}

func (c *call) query(q ir.Query, dimension int) *ir.Value {
	v := c.Emit(ir.OpWorkItem, q.Type())
	v.Query, v.Index = q, int32(dimension)
	return v
}

// queryDimension answers for the call's dimension, with beyond for those past the third.
func (c *call) queryDimension(q ir.Query, beyond int64) *ir.Value {
	dimension, answer := c.args[0], c.Int(ir.I64, beyond)
	for d := range 3 {
		switch {
		case dimension.IsInt(int64(d)):
			return c.query(q, d)
		case !dimension.IsConst():
			answer = c.Select(c.BinaryInt(ir.OpEq, dimension, int64(d)), c.query(q, d), answer)
		}
	}
	return answer
}
