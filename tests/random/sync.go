package random

import "fmt"

// atomic updates a word that only one commutative operation ever changes.
func (s scope) atomic() *node {
	ops := []string{"add", "xor", "or", "and", "min", "max", "sub"}
	op, value := s.below(len(ops)), s.expression(uintType, 1)
	word := fmt.Sprintf("sums + %d + %s", 8*op, s.indexBelow(4))
	switch n := s.below(10); {
	case n == 0:
		return line("retried_add(sums + %s, %s);", s.indexBelow(4), value)
	case n == 1:
		return line("atom_add((global ulong *)sums + 28 + %s, %s);", s.indexBelow(4), s.expression(ulongType, 1))
	case n == 2:
		return line("atomic_inc(sums + %s);", s.indexBelow(4))
	case n == 3:
		return line("atomic_%s((global int *)%s + 4, (int)%s);", ops[op], word, value)
	case n == 4: // the tickets have the same sum in any order
		return line("atomic_add(sums + 64, atomic_inc(sums + 66 + %s));", s.indexBelow(2))
	case n == 5:
		return s.fence()
	case n < 9 && s.modern:
		return line("atomic_fetch_%s_explicit((%satomic_uint *)(%s), %s, %s, memory_scope_device);", ops[op], pick(s.dice, "global ", ""), word, value, s.order())
	}
	return line("atomic_%s(%s, %s);", ops[op], word, value)
}

func (s scope) order() string {
	return "memory_order_" + pick(s.dice, "relaxed", "relaxed", "acquire", "release", "acq_rel", "seq_cst")
}

func (s scope) fence() *node {
	flags := pick(s.dice, "CLK_GLOBAL_MEM_FENCE", "CLK_LOCAL_MEM_FENCE", "CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE")
	if !s.modern {
		return line("mem_fence(%s);", flags)
	}
	return line("atomic_work_item_fence(%s, %s, memory_scope_%s);", flags, s.order(), pick(s.dice, "work_group", "device"))
}

// localUpdate returns the format of a commutative atomic statement, for a local word and a value.
func (s scope) localUpdate() string {
	op := pick(s.dice, "add", "xor", "max", "min")
	if s.modern && s.oneIn(2) {
		return fmt.Sprintf("atomic_fetch_%s_explicit((%satomic_uint *)&%%s, %%s, %s, memory_scope_work_group);", op, pick(s.dice, "local ", ""), s.order())
	}
	return "atomic_" + op + "(&%s, %s);"
}

// lastOneSums passes values within a group with no barrier. A kernel may run it only once.
func (s scope) lastOneSums() *node {
	scope := "work_group"
	if s.launch.anyGroups || s.oneIn(4) {
		scope = "device"
	}
	return line("LAST_ONE_SUMS((global uint *)(plane + %d), %s, memory_scope_%s, %d);",
		planes*cellBytes*s.launch.items(), s.expression(uintType, 1), scope, s.below(2))
}

// subGroupExchange needs all work-items. Like the other functions of common.cl, it gives the same for any size of sub-group.
func (s scope) subGroupExchange() *node {
	value := s.expression(uintType, 1)
	return line("v0 = v0 * 5 + %s;", pick(s.dice,
		fmt.Sprintf("octet_read(%s, %s)", value, s.indexBelow(8)),
		fmt.Sprintf("octet_read_xor(%s, %d)", value, s.between(1, 7)),
		fmt.Sprintf("octet_sum(%s)", value),
		fmt.Sprintf("octet_scan(%s)", value),
		fmt.Sprintf("octet_ballot(%s)", s.condition(1))))
}

// subGroupUpdate has one of the work-items that come together do an atomic operation for them all.
func (s scope) subGroupUpdate() *node {
	value := s.expression(uintType, 1)
	return pick(s.dice,
		line("add_together(sums + %d, %s);", s.below(4), value),
		line("max_together(sums + %d, %s);", 40+s.below(4), value),
		line("atomic_add(sums + 64, ticket_together(sums + %d));", 66+s.below(2)))
}
