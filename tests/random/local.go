package random

import "fmt"

const barrier = "barrier(CLK_LOCAL_MEM_FENCE);"

// localArray has an element for each work-item of a group, stride apart.
type localArray struct {
	name   string
	elem   typ
	stride int
}

func (a *localArray) at(index string) string {
	if a.stride > 1 {
		index = fmt.Sprintf("%d * (%s) + 1", a.stride, index)
	}
	return fmt.Sprintf("%s[%s]", a.name, index)
}

// chooseTile keeps within the local memory of every device.
func (g *generator) chooseTile() *localArray {
	tile := &localArray{"tile", g.integerType(pick(g.dice, 1, 1, 1, 2, 4)), pick(g.dice, 1, 1, 2)}
	if tile.elem.size()*tile.stride*g.launch.groupItems() > 16<<10 {
		tile.elem = uintType
	}
	return tile
}

// sharedElement reads the array of the present phase.
func (s scope) sharedElement() place {
	text := s.shared.at(pick(s.dice, s.indexBelow("items"), s.indexBelow("items"), "lid", "min(lid + 1, items - 1)", "items - 1 - lid"))
	if distance := s.between(1, 9); s.oneIn(5) {
		text = fmt.Sprintf("(%v)(lid >= %d ? %s : (%[1]v)1)", s.shared.elem, distance, s.shared.at(fmt.Sprint("lid - ", distance)))
	}
	return place{text: text, typ: s.shared.elem}
}

// phase fills a local array, lets statements read it or update it atomically, and
// ends with a barrier before anything writes it again.
func (s scope) phase(depth int) *node {
	switch {
	case s.subGroups && (s.seed%2 == 0 || s.oneIn(2)): // half of these kernels have no barrier
		return s.subGroupExchange()
	case s.shared != nil:
		return line(barrier)
	case s.modern && s.oneIn(8):
		return line("v0 ^= work_group_%s(%s);", pick(s.dice, "reduce_add", "scan_inclusive_add"), s.expression(uintType, 1))
	case s.oneIn(8):
		return line("v0 += exchange(scratch, lid, %s, %s);", s.expression(uintType, 1), s.indexBelow("items"))
	}
	inner := s
	inner.jumps, inner.maze, inner.shared = nil, nil, pick(s.dice, s.tile, s.tile, &localArray{"scratch", uintType, 1})
	body := s.fill(inner.shared)
	if inner.shared.elem == uintType && s.oneIn(2) {
		inner.update = s.localUpdate()
	}
	if body = append(body, inner.statements(depth)...); inner.update != "" {
		body = append(body, fixed(line(barrier)))
	}
	last := inner.sharedElement()
	return block("", append(body, line("v0 = v0 * 3 + %s;", s.cast(uintType, last.typ, last.text)), fixed(line(barrier)))...)
}

func (s scope) fill(a *localArray) []*node {
	own := a.at(pick(s.dice, "lid", "lid", "items - 1 - lid", "(lid + 3) % items"))
	body := []*node{fixed(line("%s = %s;", own, s.expression(a.elem, 2)))}
	if s.oneIn(2) {
		body = append(body, line("if (%s) %s ^= %s;", s.condition(1), own, s.leaf(a.elem)))
	}
	if body = append(body, fixed(line(barrier))); s.oneIn(4) {
		body = append(body, line("for (int step = items / 2; step > 0; step >>= 1) { if (lid < step) %s ^= %s; %s }",
			a.at("lid"), a.at("lid + step"), barrier))
	}
	return body
}
