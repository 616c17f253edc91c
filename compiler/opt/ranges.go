package opt

import (
	"gocl/compiler/ir"
	"gocl/target"
)

// Range analysis is demand-driven, with a bound on its depth. A value's range follows from its
// operands' (interval.go), narrowed by the conditions of the branches that dominate its use. A
// phi that steps itself is bounded by its start on one side and its loop's test on the other; any
// other cycle knows nothing. Ranges hold for every execution without signed overflow.

// RangeTable bounds integers and knows some of their bits. It works on demand,
// and learns from no-wrap flags, induction variables and the branches that lead
// to a block. It stays right while values are added or replaced by equal ones.
type RangeTable struct {
	f     *ir.Function
	dom   *ir.DomTree
	index table[int32] // 1 + a value's place in known
	known []*[rangeChunk]Range
	count int32
	depth int

	firstFact table[int32] // 1 + a place in facts; nil until they are gathered
	facts     []fact
}

// Ranges returns the analysis of a function. A change to its edges invalidates it.
func Ranges(f *ir.Function) *RangeTable { return &RangeTable{f: f, dom: f.Dominators()} }

// The limits keep the work for each value constant.
const (
	maxRangeDepth    = 40
	maxFactsPerValue = 16
)

// Of returns what holds wherever a value is available. Of anything but an integer
// or a Bool, it knows nothing.
func (t *RangeTable) Of(v *ir.Value) Range {
	v = v.Current()
	if v.IsConst() {
		return exactly(v.Type, v.Bits)
	}
	if i := t.index.get(v); i != 0 {
		return *t.slot(i - 1)
	}
	r := anyOf(v.Type)
	if t.depth == maxRangeDepth || !v.Type.IsInt() {
		return r
	}
	// Until the answer is in, a cycle through the value finds that nothing is known.
	slot := t.add(v)
	*slot = r
	t.depth++
	if r = t.derive(v); v.Bits != 0 {
		r.UMax = min(r.UMax, v.Bits)
	}
	t.depth--
	*slot = r.tightened(v.Type)
	return *slot
}

// rangeChunk ranges are allocated together, and never move.
const rangeChunk = 16

func (t *RangeTable) slot(i int32) *Range { return &t.known[i/rangeChunk][i%rangeChunk] }

func (t *RangeTable) add(v *ir.Value) *Range {
	if t.index == nil {
		t.index = newTable[int32](t.f)
	}
	if t.count%rangeChunk == 0 {
		t.known = append(t.known, new([rangeChunk]Range))
	}
	t.count++
	t.index.set(v, t.count)
	return t.slot(t.count - 1)
}

// At returns what holds in a block, given the branches that lead there.
func (t *RangeTable) At(v *ir.Value, b *ir.Block) Range {
	v = v.Current()
	r := t.Of(v)
	for f := range t.factsAt(v, b) {
		r = f.apply(v.Type, r, t.Of(f.other))
	}
	return r
}

func (t *RangeTable) derive(v *ir.Value) Range {
	r := anyOf(v.Type)
	switch {
	case v.Op == ir.OpPhi:
		return t.derivePhi(v)
	case v.Op == ir.OpSelect:
		return t.given(v.Args[1], v.Block, v.Args[0], true).union(t.given(v.Args[2], v.Block, v.Args[0], false))
	case v.Op == ir.OpLocalID:
		r.UMax = target.MaxGroupItems - 1
	case v.Op == ir.OpSubGroupLane:
		r.UMax = ir.MaxLanes - 1
	case v.Op == ir.OpIota:
		if last, fits := signedResult(ir.OpMul, v.Type, v.Scale, int64(v.Type.Lanes)-1); fits {
			r.Min, r.Max = min(last, 0), max(last, 0)
		}
	case len(v.Args) == 2 && v.Op.Is(ir.IntegerOp):
		return binaryRange(v, t.At(v.Args[0], v.Block), t.At(v.Args[1], v.Block))
	case len(v.Args) == 1 && v.Args[0].Type.Kind <= ir.KindI64:
		return unaryRange(v, t.At(v.Args[0], v.Block))
	}
	return r
}

// given is At, where a condition is also known to hold or not.
func (t *RangeTable) given(v *ir.Value, b *ir.Block, condition *ir.Value, holds bool) Range {
	v = v.Current()
	return t.assume(v, t.At(v, b), condition, holds)
}

func (t *RangeTable) assume(v *ir.Value, r Range, condition *ir.Value, holds bool) Range {
	t.consequences(condition, holds, 0, func(subject *ir.Value, f fact) {
		if subject == v {
			r = f.apply(v.Type, r, t.Of(f.other))
		}
	})
	return r
}

// onEdge narrows a range of v by the branch that takes an edge.
func (t *RangeTable) onEdge(v *ir.Value, r Range, from, to *ir.Block) Range {
	if from.Exit != ir.Branch {
		return r
	}
	return t.assume(v, r, from.Control, from.Succs[0] == to)
}

// derivePhi unites the operands. One that steps the phi itself is bounded by the
// others on one side, and by the loop's tests on the other.
func (t *RangeTable) derivePhi(phi *ir.Value) Range {
	var r Range
	first, block := true, phi.Block
	for i, arg := range phi.Args {
		if arg = arg.Current(); stepOf(phi, arg) == nil {
			incoming := t.onEdge(arg, t.At(arg, block.Preds[i]), block.Preds[i], block)
			if first {
				r, first = incoming, false
			}
			r = r.union(incoming)
		}
	}
	if first {
		return anyOf(phi.Type)
	}
	start, reach := r, r
	for _, arg := range phi.Args {
		if arg = arg.Current(); stepOf(phi, arg) != nil {
			reach = reach.union(stepped(arg, start, t.At(stepOf(phi, arg), arg.Block), len(phi.Args) == 2))
		}
	}
	for i, arg := range phi.Args {
		if arg = arg.Current(); stepOf(phi, arg) != nil {
			next := reach
			for f := range t.factsAt(arg, block.Preds[i]) {
				next = f.apply(phi.Type, next, t.Of(f.other))
			}
			r = r.union(t.onEdge(arg, next, block.Preds[i], block))
		}
	}
	return r
}

// stepOf returns what next adds to a phi or shifts it right by, or nil.
func stepOf(phi, next *ir.Value) *ir.Value {
	switch next.Op {
	case ir.OpAdd, ir.OpShrS, ir.OpShrU:
		if next.Args[0].Current() == phi {
			return next.Args[1]
		}
		if next.Op == ir.OpAdd && next.Args[1].Current() == phi {
			return next.Args[0]
		}
	}
	return nil
}

// stepped bounds all that repeating next makes of start, if it is the only step.
func stepped(next *ir.Value, start, step Range, only bool) Range {
	r := anyOf(next.Type)
	switch {
	case !only:
	case next.Op == ir.OpShrU:
		r.UMax = start.UMax
	case next.Op == ir.OpShrS:
		r.Min, r.Max = min(start.Min, 0), max(start.Max, 0)
	default:
		fixed := lowBits(step.TrailingZeros())
		r.Zeros, r.Ones = start.Zeros&fixed, start.Ones&fixed
		if next.Has(ir.NoUnsignedWrap) {
			r.UMin = start.UMin
		}
		if next.Has(ir.NoSignedWrap) && step.Min >= 0 {
			r.Min = start.Min
		} else if next.Has(ir.NoSignedWrap) && step.Max <= 0 {
			r.Max = start.Max
		}
	}
	return r.tightened(next.Type)
}

// outcomes is a set of the ways in which two numbers may compare.
type outcomes uint8

const (
	less outcomes = 1 << iota
	same
	greater
	anyOutcome = less | same | greater
)

func (o outcomes) mirrored() outcomes { return o&same | o&less<<2 | o&greater>>2 }

// outcomesOf returns those for which an integer comparison holds.
func outcomesOf(op ir.Op) outcomes {
	switch op {
	case ir.OpEq:
		return same
	case ir.OpNe:
		return less | greater
	case ir.OpLtS, ir.OpLtU:
		return less
	}
	return less | same
}

func isSignedComparison(op ir.Op) bool { return op == ir.OpLtS || op == ir.OpLeS }

// fact says how a value compares with another in the blocks that one dominates.
type fact struct {
	block    *ir.Block
	other    *ir.Value
	outcomes outcomes
	signed   bool
	// next is 1 + the place of the value's previous fact, and count the length of that list.
	next, count int32
}

func (f fact) apply(t ir.Type, r, other Range) Range {
	switch {
	case f.outcomes == same:
		r = r.intersection(other)
	case f.outcomes == less|greater:
		if other.IsConst() {
			r.Min, r.Max = without(r.Min, r.Max, other.Min)
			r.UMin, r.UMax = without(r.UMin, r.UMax, other.UMin)
		}
	case f.signed:
		r.Min, r.Max = bounded(f.outcomes, r.Min, r.Max, other.Min, other.Max)
	default:
		r.UMin, r.UMax = bounded(f.outcomes, r.UMin, r.UMax, other.UMin, other.UMax)
	}
	return r.tightened(t)
}

func without[T int64 | uint64](low, high, n T) (T, T) {
	if low < high && n == low {
		low++
	} else if low < high && n == high {
		high--
	}
	return low, high
}

func bounded[T int64 | uint64](o outcomes, low, high, otherLow, otherHigh T) (T, T) {
	limit := otherLow
	if o&less != 0 {
		limit, high = otherHigh, min(high, otherHigh)
	} else {
		low = max(low, otherLow)
	}
	if o&same == 0 {
		return without(low, high, limit)
	}
	return low, high
}

// consequences calls learn with what follows from a condition's holding or not.
func (t *RangeTable) consequences(condition *ir.Value, holds bool, depth int, learn func(*ir.Value, fact)) {
	const maxDepth = 4
	condition = condition.Current()
	if condition.Type == ir.Bool {
		learn(condition, fact{other: t.f.Bool(holds), outcomes: same})
	}
	switch op := condition.Op; {
	case op.Is(ir.IntegerComparison) && condition.Args[0].Type.IsInt():
		x, y, o := condition.Args[0].Current(), condition.Args[1].Current(), outcomesOf(op)
		if !holds {
			o ^= anyOutcome
		}
		learn(x, fact{other: y, outcomes: o, signed: isSignedComparison(op)})
		learn(y, fact{other: x, outcomes: o.mirrored(), signed: isSignedComparison(op)})
	case depth == maxDepth:
	case op == ir.OpAnd && holds, op == ir.OpOr && !holds:
		t.consequences(condition.Args[0], holds, depth+1, learn)
		t.consequences(condition.Args[1], holds, depth+1, learn)
	case isNot(condition):
		t.consequences(condition.Args[0], !holds, depth+1, learn)
	}
}

func isNot(v *ir.Value) bool { return v.Op == ir.OpXor && v.Args[1].IsInt(-1) }

func (t *RangeTable) gatherFacts() {
	t.firstFact = newTable[int32](t.f)
	for _, b := range t.dom.Preorder {
		if len(b.Preds) != 1 || b.Preds[0].Exit != ir.Branch || t.dom.Idom(b) != b.Preds[0] {
			continue
		}
		t.consequences(b.Preds[0].Control, b.Preds[0].Succs[0] == b, 0, func(v *ir.Value, f fact) {
			if f.block, f.next = b, t.firstFact.get(v); f.next != 0 {
				f.count = t.facts[f.next-1].count + 1
			}
			if !v.IsConst() && f.count < maxFactsPerValue {
				t.facts = append(t.facts, f)
				t.firstFact.set(v, int32(len(t.facts)))
			}
		})
	}
}

func (t *RangeTable) factsAt(v *ir.Value, b *ir.Block) func(yield func(fact) bool) {
	return func(yield func(fact) bool) {
		if t.firstFact == nil {
			t.gatherFacts()
		}
		for i := t.firstFact.get(v); i != 0; i = t.facts[i-1].next {
			if f := t.facts[i-1]; t.dom.Reachable(b) && t.dom.Dominates(f.block, b) && !yield(f) {
				return
			}
		}
	}
}

// mayCompare returns the ways in which two integers may compare in a block.
func (t *RangeTable) mayCompare(x, y *ir.Value, signed bool, b *ir.Block) outcomes {
	rx, ry := t.At(x, b), t.At(y, b)
	o := intervalOutcomes(rx.UMin, rx.UMax, ry.UMin, ry.UMax)
	if asSigned := intervalOutcomes(rx.Min, rx.Max, ry.Min, ry.Max); signed {
		o = asSigned &^ (same &^ o)
	} else {
		o &^= same &^ asSigned
	}
	if rx.Ones&ry.Zeros|rx.Zeros&ry.Ones != 0 {
		o &^= same
	}
	for f := range t.factsAt(x, b) {
		switch {
		case f.other.Current() != y:
		case f.signed == signed || f.outcomes == same || rx.Min >= 0 && ry.Min >= 0:
			o &= f.outcomes
		default:
			o &= f.outcomes | less | greater
		}
	}
	return o
}

func intervalOutcomes[T int64 | uint64](xLow, xHigh, yLow, yHigh T) (o outcomes) {
	if xLow < yHigh {
		o |= less
	}
	if xHigh > yLow {
		o |= greater
	}
	if xLow <= yHigh && yLow <= xHigh {
		o |= same
	}
	return o
}
