package checker

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"syscall"

	"gocl/compiler/check"
	"gocl/internal/logging"
	"gocl/internal/settings"
)

// FailureStatus is the process's exit status after a report under GOCL_CHECK=fail.
const FailureStatus = 66

// Output receives the reports.
var Output io.Writer = logging.Stderr

// reported holds the places that the process has reported on.
var reported struct {
	sync.Mutex
	places map[string]bool
}

// failIfAsked waits for the end of a launch, so that all its reports are out.
func failIfAsked() {
	reported.Lock()
	defer reported.Unlock()
	if len(reported.places) > 0 && settings.Check.Value() == "fail" {
		syscall.Exit(FailureStatus)
	}
}

// A remark is a sentence about a site.
type remark struct {
	site int
	text string
}

// report prints a fault, unless one of its kind and object has been reported for the same lines, in any order.
func (a *analysis) report(fault, object string, remarks ...remark) {
	var text strings.Builder
	var lines []string
	for i, r := range remarks {
		pos, heading := a.Sites[r.site].Pos, "note: "+r.text
		place, line := a.Source.Place(pos.File, pos.Line), a.Source.Line(pos.File, pos.Line)
		if lines = append(lines, place+line); i == 0 {
			heading = fmt.Sprintf("error: %s in kernel '%s': %s", fault, a.Signature.Name, r.text)
		}
		fmt.Fprintf(&text, "gocl: %s: %s\n", place, heading)
		if line != "" {
			fmt.Fprintf(&text, "%6d | %s\n", pos.Line, line)
		}
	}
	first, last := lines[0], lines[len(lines)-1]
	key := fmt.Sprint([]string{fault, a.Signature.Name, object, min(first, last), max(first, last)})
	reported.Lock()
	defer reported.Unlock()
	if reported.places == nil {
		reported.places = map[string]bool{}
	}
	if !reported.places[key] {
		reported.places[key] = true
		_, _ = io.WriteString(Output, text.String()) // nobody is left to tell of a failure
	}
}

// who names a work-item of a group.
func (a *analysis) who(g *group, item int) string {
	p := &a.pieces[g.piece]
	var global, local, group [3]uint64
	number, rest := g.number, uint64(item)
	for d := range 3 {
		count, size := uint64(p.groups[d]), uint64(p.GroupSize[d])
		local[d], group[d], global[d] = rest%size, p.FirstGroup[d]+number%count, p.FirstID[d]+number%count*size+rest%size
		number, rest = number/count, rest/size
	}
	if !a.Signature.SeesGroups { // then the groups are gocl's own choice
		return "work-item " + p.FormatID(global)
	}
	return fmt.Sprintf("work-item %s (local id %s of group %s)", p.FormatID(global), p.FormatID(local), p.FormatID(group))
}

func (a *analysis) whoNow(r check.Record) string { return a.who(a.group(), r.Item()) }

func (a *analysis) describe(object int) string {
	if o := a.objects[object]; o.Base != 0 {
		return fmt.Sprintf("%s (%s)", a.names[object], count(o.Size, "byte"))
	}
	return a.names[object]
}

// where names an address in or near an object.
func (a *analysis) where(address uint64, object, item int) string {
	o := a.objects[object]
	if o.Base == 0 && o.Size != 0 {
		return fmt.Sprintf("address %#x", address)
	}
	return fmt.Sprintf("offset %d of %s", int64(address-o.Base-uint64(item)*o.Stride), a.describe(object))
}

func count(n uint64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// does says what an access does.
func (a *analysis) does(r check.Record) string {
	site := a.Sites[r.Site()]
	verb := map[check.Event]string{check.Read: "reads", check.AtomicRead: "reads", check.Write: "writes", check.AtomicUpdate: "atomically updates"}[site.Event]
	if site.Size == 0 {
		return verb + " a block"
	}
	return verb + " " + count(uint64(site.Size), "byte")
}

func (a *analysis) reportAccess(r check.Record) {
	object, site := int(r.Extra), a.Sites[r.Site()]
	fault, text := "out-of-bounds read", fmt.Sprintf("%s %s at %s", a.whoNow(r), a.does(r), a.where(r.Address, object, r.Item()))
	switch {
	case r.Verdict() == check.Forbidden:
		fault = "write to read-only memory"
	case r.Verdict() == check.Misaligned:
		fault, text = "misaligned access", fmt.Sprintf("%s, and that address is no multiple of %d", text, site.Align)
	case site.Event == check.Write || site.Event == check.AtomicUpdate:
		fault = "out-of-bounds write"
	}
	a.report(fault, a.names[object], remark{r.Site(), text})
}

func (a *analysis) reportIndex(r check.Record) {
	a.report("out-of-bounds index", a.names[r.Extra], remark{r.Site(), fmt.Sprintf("%s uses index %d of an array of %s, within %s",
		a.whoNow(r), int64(r.Address), count(uint64(a.Sites[r.Site()].Size), "element"), a.describe(int(r.Extra)))})
}

func (a *analysis) reportRace(earlier stamp, later check.Record, address uint64) {
	object, first := a.objectAt(address), earlier.record()
	a.report("data race", a.names[object],
		remark{later.Site(), fmt.Sprintf("%s %s at %s", a.whoNow(later), a.does(later), a.where(address, object, 0))},
		remark{first.Site(), fmt.Sprintf("%s %s there, and nothing orders the two", a.who(a.groupAt(earlier.time), first.Item()), a.does(first))})
}

func (a *analysis) reportAbsence(passed check.Record, absent, absentCount int) {
	a.report("divergent barrier", "", remark{passed.Site(), fmt.Sprintf("%s comes to it, but %d of the group's %d do not, such as %s",
		a.whoNow(passed), absentCount, len(a.items), a.who(a.group(), absent))})
}

func (a *analysis) reportBarriers(first, second check.Record) {
	a.report("divergent barrier", "",
		remark{first.Site(), a.whoNow(first) + " comes to it"}, remark{second.Site(), a.whoNow(second) + " comes to this one instead"})
}

func (a *analysis) reportPoison(r check.Record) {
	const fault = "uninitialised read"
	origin, object := r.Origin()
	use := map[check.Event]string{
		check.BranchOnPoison: "decides a branch", check.AddressOfPoison: "goes into an address", check.StoreOfPoison: "is stored in global memory",
	}[a.Sites[r.Site()].Event]
	if site := a.Sites[origin]; site.Event == check.Unset {
		a.report(fault, site.Name, remark{r.Site(), fmt.Sprintf("%s has not set private variable '%s' (%s), and what it holds %s",
			a.whoNow(r), site.Name, count(uint64(site.Size), "byte"), use)})
		return
	}
	name := "local or private memory"
	if object != 0 {
		name = a.describe(object)
	}
	read := remark{origin, fmt.Sprintf("%s reads a part of %s that holds no value", a.whoNow(r), name)}
	if from, to := a.Sites[origin].Pos, a.Sites[r.Site()].Pos; from.File == to.File && from.Line == to.Line {
		a.report(fault, a.names[object], remark{origin, read.text + ", and what it reads " + use})
	} else {
		a.report(fault, a.names[object], read, remark{r.Site(), "what it reads " + use + " here"})
	}
}
