package check

import (
	"slices"

	"gocl/compiler/clc/source"
	"gocl/compiler/clc/syntax"
	"gocl/compiler/clc/token"
	"gocl/compiler/clc/tree"
	"gocl/compiler/clc/types"
	"gocl/compiler/ir"
)

// maxStores bounds the values in all initialisers, which ranges of indices multiply.
const maxStores = 4 << 20

// initialiser flattens an initialiser into stores (C11 6.7.9).
type initialiser struct {
	*Checker
	list []tree.Store
	// end is where the furthest store ends, and extent where the furthest element does.
	end, extent int64
	// hasGaps says that some of the variable is left to be zero.
	hasGaps bool
	// flexible is the last member of a variable whose elements may be given, or nil.
	flexible *types.Field
}

// object is part of a variable.
type object struct {
	typ    types.Type
	offset int64
}

// cursor is the next element or member to initialise in an aggregate.
type cursor struct {
	object
	index int64
}

// repetition is a designator with a range of indices.
type repetition struct {
	// level is the place of its cursor in the path, and count the number of indices after the first.
	level int
	count int64
}

// initialise also completes the type of an array that has no length.
func (c *Checker) initialise(v *tree.Variable, e *syntax.Expr) {
	isUnsized := v.Type.Kind == types.Array && v.Type.Length == types.Unsized
	if !v.Type.IsComplete() && !isUnsized {
		c.fail(v.Pos, "cannot initialise incomplete type '%v'", v.Type)
	}
	in := initialiser{Checker: c}
	if record := v.Type.Record; record != nil && len(record.Fields) > 0 && v.Space != ir.Private {
		in.flexible = &record.Fields[len(record.Fields)-1]
	}
	if length := in.fill(object{typ: v.Type}, e); isUnsized {
		v.Type = c.sizedArray(v.Type.Part(v.Type.Elem), uint64(length), v.Pos)
	}
	if v.Init = in.list; in.hasGaps || in.list == nil {
		v.Init = append([]tree.Store{{Size: v.Type.Size()}}, in.list...)
	}
	if v.Space != ir.Private {
		if offender := c.encode(v); offender != nil {
			c.fail(offender.Pos, "the initialiser is not a compile-time constant")
		}
		if v.Init = nil; in.extent > max(v.Type.Size(), int64(len(v.Data))) {
			c.spendData(v, in.extent-int64(len(v.Data)))
			v.Data = append(v.Data, make([]byte, in.extent-int64(len(v.Data)))...)
		}
	}
	if t := v.Type; (t.Const || t.Space == ir.Constant) && !t.Volatile && !t.Kind.IsAggregate() {
		if x := c.folded(in.list[0].Value); x.Op == tree.Const {
			v.Value = x
		}
	}
}

func (in *initialiser) add(store tree.Store, pos source.Pos) {
	if in.stores++; in.stores > maxStores {
		in.log.Fatalf(pos, "initialisers exceed the limit of %d values", maxStores)
	}
	in.list, in.end = append(in.list, store), max(in.end, store.Offset+store.Size)
}

func (in *initialiser) put(o object, x *tree.Expr) {
	t := o.typ
	if t.Kind == types.Atomic {
		t = t.Elem
	}
	in.add(tree.Store{Offset: o.offset, Value: in.assigned(x, t), Size: t.Size()}, x.Pos)
}

// fill initialises an object from one initialiser, and returns how many elements that has.
func (in *initialiser) fill(o object, e *syntax.Expr) int64 {
	switch t := o.typ; {
	case takesString(t, e):
		return in.fillString(o, stringIn(e))
	case e == in.inferred.from:
		in.put(o, in.inferred.value)
	case e.Kind != syntax.List:
		x := in.value(e)
		in.warnOfBounds(e, x)
		in.put(o, x)
	case t.Kind.IsAggregate():
		return in.fillList(o, e)
	case t.IsVector():
		in.fillVector(o, e)
	case len(e.Args) == 0:
		in.put(o, in.intConst(types.Int, 0, e.Pos))
	default:
		if len(e.Args) > 1 {
			in.log.Warnf(source.ExcessInitialisers, e.Args[1].Pos, "excess elements in an initialiser")
		}
		in.fill(o, e.Args[0])
	}
	return 1
}

// stringIn looks through parentheses and one pair of braces.
func stringIn(e *syntax.Expr) *syntax.Expr {
	if e.Kind == syntax.List && len(e.Args) == 1 {
		e = e.Args[0]
	}
	for e.Kind == syntax.Paren {
		e = e.X
	}
	return e
}

func takesString(t types.Type, e *syntax.Expr) bool {
	if t.Kind != types.Array || !t.Elem.IsInteger() {
		return false
	}
	e = stringIn(e)
	return e.Kind == syntax.Literal && e.Op == token.StringLiteral && t.Elem.Size() == characterOf(e).Size()
}

func (in *initialiser) fillString(o object, e *syntax.Expr) int64 {
	x := in.stringOf(e)
	size := x.Type.Length
	if length := o.typ.Length; length != types.Unsized {
		if size-1 > length {
			in.log.Warnf(source.ExcessInitialisers, e.Pos, "the string is too long for its array")
		}
		in.clear(o, e.Pos)
		size, in.hasGaps = min(size, length), in.hasGaps || size < length
	}
	in.add(tree.Store{Offset: o.offset, Value: x, Size: size * x.Type.Elem.Size()}, e.Pos)
	return size
}

// clear undoes earlier stores to an object that a designator names again.
func (in *initialiser) clear(o object, pos source.Pos) {
	if o.offset < in.end {
		in.add(tree.Store{Offset: o.offset, Size: o.typ.Size()}, pos)
	}
}

func (in *initialiser) fillVector(o object, e *syntax.Expr) {
	x, lanes := in.concat(o.typ, in.laneValues(e.Args), e.Pos)
	if lanes > o.typ.Lanes {
		in.fail(e.Pos, "type '%v' has %d elements, not %d", o.typ.Plain(), o.typ.Lanes, lanes)
	}
	for ; lanes < o.typ.Lanes; lanes++ {
		x.Args = append(x.Args, in.zero(o.typ.Lane(), e.Pos))
	}
	in.put(o, x)
}

// remains reports whether the cursor is at an element or a member.
func (c *cursor) remains() bool {
	if c.typ.Kind == types.Array {
		return c.typ.Length == types.Unsized || c.index < c.typ.Length
	}
	return c.index < int64(len(c.typ.Record.Fields))
}

func (c *cursor) advance() {
	if c.index++; c.typ.Kind == types.Record && c.typ.Record.IsUnion {
		c.index = int64(len(c.typ.Record.Fields))
	}
}

// current returns the object at a cursor.
func (in *initialiser) current(c *cursor) object {
	if c.typ.Kind == types.Array {
		element := object{c.typ.Elem, c.offset + c.index*c.typ.Elem.Size()}
		in.extent = max(in.extent, element.offset+element.typ.Size())
		return element
	}
	field := c.typ.Record.Fields[c.index]
	in.hasGaps = in.hasGaps || c.typ.Record.IsUnion
	return object{field.Type, c.offset + field.Offset}
}

// fillList keeps a path of cursors: the first for the braces, and one more for
// each aggregate whose braces are left out or that a designator enters.
func (in *initialiser) fillList(o object, list *syntax.Expr) (length int64) {
	in.clear(o, list.Pos)
	path := []cursor{{object: o}}
	for _, e := range list.Args {
		var ranges []repetition
		if e.Kind == syntax.Designated {
			path, ranges = in.designate(path[:1], e.Args)
			e, in.hasGaps = e.X, true
		} else if !path[0].remains() {
			in.log.Warnf(source.ExcessInitialisers, e.Pos, "excess elements in an initialiser")
			continue
		}
		first, labels := len(in.list), in.labelCount()
		if path = in.fillNext(path, e); ranges != nil && in.labelCount() > labels {
			in.fail(e.Pos, "the initialiser of a range cannot hold a label")
		}
		in.repeat(first, path, ranges, e.Pos)
		length = max(length, path[0].index+1)
		for path[len(path)-1].advance(); len(path) > 1 && !path[len(path)-1].remains(); path[len(path)-1].advance() {
			path = path[:len(path)-1]
		}
	}
	in.hasGaps = in.hasGaps || len(path) > 1 || path[0].remains() && o.typ.Length != types.Unsized
	return length
}

// fillNext initialises the object at the end of a path or, if e does not suit
// that, its first part. It returns the path to the object that it chose.
func (in *initialiser) fillNext(path []cursor, e *syntax.Expr) []cursor {
	var x *tree.Expr
	for {
		o := in.current(&path[len(path)-1])
		if !o.typ.IsComplete() {
			in.checkFlexible(&path[len(path)-1], e)
		}
		if e.Kind == syntax.List || takesString(o.typ, e) {
			in.fill(o, e)
			return path
		}
		if x == nil {
			if x = in.value(e); x.Literal == tree.Decimal {
				x.Literal = tree.OtherLiteral // tables of bytes draw no warning for their signs
			}
		}
		if !o.typ.Kind.IsAggregate() || types.Same(x.Type, o.typ) {
			in.put(o, x)
			return path
		}
		if path = append(path, cursor{object: o}); !path[len(path)-1].remains() {
			in.fail(e.Pos, "an empty aggregate needs braces of its own")
		}
	}
}

// checkFlexible refuses elements for the flexible array at a cursor, unless they can make the variable longer.
func (in *initialiser) checkFlexible(at *cursor, e *syntax.Expr) {
	if isEmpty := e.Kind == syntax.List && len(e.Args) == 0; !isEmpty && &at.typ.Record.Fields[at.index] != in.flexible {
		in.fail(e.Pos, "a flexible array can be initialised only in a static variable's outermost structure")
	}
}

// designate extends a path by designators.
func (in *initialiser) designate(path []cursor, designators []*syntax.Expr) (_ []cursor, ranges []repetition) {
	for i, d := range designators {
		if i > 0 {
			if path = append(path, cursor{object: in.current(&path[len(path)-1])}); !path[len(path)-1].typ.IsComplete() {
				in.fail(d.Pos, "a designator cannot enter a flexible array")
			}
		}
		switch last := &path[len(path)-1]; {
		case d.Kind == syntax.AtField && last.typ.Kind == types.Record:
			path = in.designateField(path, d)
		case d.Kind == syntax.AtIndex && last.typ.Kind == types.Array:
			if last.index = in.designatedIndex(last, d.X); d.Y != nil {
				count := in.designatedIndex(last, d.Y) - last.index
				if count < 0 {
					in.fail(d.Pos, "the range of indices is empty")
				}
				ranges = append(ranges, repetition{len(path) - 1, count})
			}
		default:
			in.fail(d.Pos, "the designator does not suit type '%v'", last.typ)
		}
	}
	return path, ranges
}

func (in *initialiser) designateField(path []cursor, d *syntax.Expr) []cursor {
	for {
		last := &path[len(path)-1]
		last.index = int64(in.fieldIndex(last.typ, d))
		if last.typ.Record.Fields[last.index].Name != nil {
			return path
		}
		path = append(path, cursor{object: in.current(last)})
	}
}

func (in *initialiser) designatedIndex(array *cursor, e *syntax.Expr) int64 {
	index := in.constantInt(e, "").Bits
	in.sizedArray(array.typ.Elem.Plain(), index, e.Pos)
	if array.typ.Length != types.Unsized && int64(index) >= array.typ.Length {
		in.fail(e.Pos, "index %d is outside '%v'", index, array.typ)
	}
	return int64(index)
}

// repeat copies the stores from first on to the later indices of each range, and
// moves its cursor to the last.
func (in *initialiser) repeat(first int, path []cursor, ranges []repetition, pos source.Pos) {
	for _, r := range slices.Backward(ranges) {
		array, stores := &path[r.level], in.list[first:]
		for i := int64(1); i <= r.count && len(stores) > 0; i++ {
			for _, store := range stores {
				store.Offset += i * array.typ.Elem.Size()
				in.add(store, pos)
			}
		}
		array.index += r.count
	}
}
