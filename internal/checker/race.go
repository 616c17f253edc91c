package checker

import (
	"sync"

	"gocl/compiler/check"
)

// A stamp is an access. Time zero is none.
type stamp struct {
	time uint32
	// tag is the record's.
	tag uint32
}

func (s stamp) record() check.Record { return check.Record{Tag: s.tag} }

// A cell remembers the accesses to a few bytes that later ones could race with.
type cell struct {
	// write is the last plain one, and hash stands for its value.
	write stamp
	hash  uint32
	// atomic says that the cell has ever had an atomic update.
	atomic bool
	// others are reads and atomics. Two that nothing orders are enough, since no
	// one work-item can come after both unless it comes after all.
	others [2]stamp
}

const pageBytes = 4096

// A page has a cell for every 1<<shift bytes: words, until a smaller access comes.
type page struct {
	number uint64
	shift  uint64
	cells  []cell
}

type wordCells [pageBytes >> 2]cell

// spareCells saves a short launch most of its time.
var spareCells = sync.Pool{New: func() any { return new(wordCells) }}

func (a *analysis) releasePages() {
	for _, p := range a.pages {
		if len(p.cells) == len(wordCells{}) {
			clear(p.cells)
			spareCells.Put((*wordCells)(p.cells))
		}
	}
}

func (a *analysis) pageAt(address uint64, site int) *page {
	p := a.lastPages[site]
	if number := address / pageBytes; p.number != number {
		if p = a.pages[number]; p == nil {
			cells, _ := spareCells.Get().(*wordCells)
			p = &page{number: number, shift: 2, cells: cells[:]}
			a.pages[number] = p
		}
		a.lastPages[site] = p
	}
	return p
}

func (p *page) halveCells() {
	halves := make([]cell, 2*len(p.cells))
	for i := range halves {
		halves[i] = p.cells[i/2]
	}
	p.cells, p.shift = halves, p.shift-1
}

// access checks an access against the earlier ones, and remembers it.
func (a *analysis) access(r check.Record, site *check.Site) {
	size := uint64(site.Size)
	if size == 0 {
		size = uint64(r.Extra)
	}
	v := viewpoint{analysis: a, item: r.Item(), local: a.isLocal(r.Address), start: a.start, horizon: a.fenced[0]}
	if v.local {
		v.horizon = a.fenced[1]
	}
	for address, end := r.Address, r.Address+size; address < end; {
		p, stop := a.pageAt(address, r.Site()), min(end, address|(pageBytes-1)+1)
		for (address|stop)&(1<<p.shift-1) != 0 {
			p.halveCells()
		}
		cells := p.cells[address%pageBytes>>p.shift:][:(stop-address)>>p.shift]
		for i := range cells {
			if site.Event == check.Read && v.isSaturated(&cells[i]) {
				continue
			}
			if rival := v.visit(&cells[i], r, site); rival.time != 0 && a.isNewPair(rival.record().Site(), r.Site()) {
				a.reportRace(rival, r, address+uint64(i)<<p.shift)
			}
		}
		address = stop
	}
}

// viewpoint is that of a work-item, now, on one kind of memory.
type viewpoint struct {
	*analysis
	item  int
	local bool
	// start is the group's, and horizon the time of its last barrier that orders this kind.
	start, horizon uint32
}

// isSaturated reports whether a plain read races with nothing and adds nothing, as when a whole group reads a word.
func (v *viewpoint) isSaturated(c *cell) bool {
	return min(c.others[0].time, c.others[1].time) >= v.horizon && !c.atomic &&
		c.write.time < v.horizon && (c.write.time >= v.start || c.write.time == 0 || v.local)
}

// visit returns an access that races with the new one, if there is any.
func (v *viewpoint) visit(c *cell, r check.Record, site *check.Site) (rival stamp) {
	own := stamp{v.now, r.Tag}
	// Many kernels have several work-items set one flag, which does no harm.
	sameValue := site.Event == check.Write && site.Size != 0 && c.hash == r.Extra
	if !sameValue && !v.follows(c.write) {
		rival = c.write
	}
	if site.Event == check.Write {
		for _, other := range c.others {
			if !v.follows(other) {
				rival = other
			}
		}
		c.write, c.hash = own, r.Extra
		return rival
	}
	// A plain read and an atomic update race; an atomic read races with neither.
	opposite := [...]check.Event{check.Read: check.AtomicUpdate, check.AtomicUpdate: check.Read}[site.Event]
	place := &own
	for i := len(c.others) - 1; i >= 0; i-- {
		if other := &c.others[i]; v.follows(*other) {
			place = other
		} else if v.Sites[other.record().Site()].Event == opposite {
			rival = *other
		}
	}
	*place, c.atomic = own, c.atomic || site.Event == check.AtomicUpdate
	return rival
}

// follows reports whether the work-item's accesses are ordered after an earlier one.
func (v *viewpoint) follows(s stamp) bool {
	own := &v.items[v.item]
	if s.time < v.start {
		// Each group has local memory of its own.
		return s.time == 0 || v.local || own.acquired|v.acquired != 0 && v.groupAt(s.time).released > s.time
	}
	other := s.record().Item()
	return s.time < v.horizon || other == v.item ||
		s.time < min(v.items[other].released, max(own.acquired, v.acquired)) ||
		s.time < own.subGroupFenced && other/v.SubGroupSize == v.item/v.SubGroupSize
}
