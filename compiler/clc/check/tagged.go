package check

import (
	"math"

	"gocl/compiler/clc/source"
	"gocl/compiler/clc/syntax"
	"gocl/compiler/clc/token"
	"gocl/compiler/clc/tree"
	"gocl/compiler/clc/types"
)

// tag is a declared structure, union or enumeration.
type tag struct {
	keyword token.Kind
	typ     types.Type
	// isDefined is set from the opening brace on.
	isDefined, isBroken bool
	// Attributes set these, from the declarations up to the definition.
	isPacked, isMS bool
	align          int64
}

// tagged returns the type of a struct, union or enum specifier.
func (c *Checker) tagged(s *syntax.Tagged, standsAlone bool) types.Type {
	var t *tag
	name := ""
	if s.Tag != nil {
		name = s.Tag.Text
		if t, _ = c.tags.Innermost(s.Tag); t == nil && !s.HasBody && !standsAlone {
			t, _ = c.tags.Lookup(s.Tag)
		}
	}
	switch {
	case t == nil:
		t = &tag{keyword: s.Keyword, typ: types.Scalar(types.UInt)}
		if s.Keyword != token.Enum {
			t.typ = types.NewRecord(name, s.Keyword == token.Union)
		}
		if s.Tag != nil {
			c.tags.Bind(s.Tag, t)
		}
	case t.keyword != s.Keyword:
		c.fail(s.Pos, "'%s' was declared with '%v'", name, t.keyword)
	case t.isDefined && s.HasBody:
		c.fail(s.Pos, "redefinition of '%v %s'", s.Keyword, name)
	}
	t.isDefined, t.isPacked = t.isDefined || s.HasBody, t.isPacked || findAttribute("packed", s.Attributes) != nil
	t.isMS, t.align = t.isMS || findAttribute("ms_struct", s.Attributes) != nil, max(t.align, c.alignment(s.Attributes))
	if s.Keyword == token.Enum && (s.HasBody || s.Underlying != nil) {
		t.typ = c.enumeration(t, s)
		if a := findAttribute("mode", s.Attributes); a != nil {
			t.typ.Core = c.withMode(t.typ, a)
		}
		t.typ = t.typ.Aligned(t.align)
	} else if s.HasBody {
		t.isBroken = !c.defineRecord(t, s)
	}
	if t.isBroken {
		c.log.Abandon()
	}
	return t.typ
}

// defineRecord reports whether every member is valid.
func (c *Checker) defineRecord(t *tag, s *syntax.Tagged) bool {
	align, valid := int64(1), true
	for _, decl := range s.Members {
		valid = c.attempt(func() { align = max(align, c.members(t, s, decl)) }) && valid
	}
	markTransparent(t.typ, s.Attributes)
	t.typ.Complete(max(align, t.align))
	return valid
}

func markTransparent(t types.Type, lists ...[]syntax.Attribute) {
	if t.Kind == types.Record && t.Record.IsUnion && findAttribute("transparent_union", lists...) != nil {
		t.Record.IsTransparent = true
	}
}

// members adds the members of one declaration, and returns their strictest alignment.
func (c *Checker) members(owner *tag, s *syntax.Tagged, decl *syntax.Decl) (strictest int64) {
	if decl.Assertion != nil {
		c.assertion(decl)
		return 1
	}
	if decl.Storage != 0 {
		c.fail(decl.Pos, "a member has no storage class")
	}
	record := owner.typ
	base, declarators := c.specified(&decl.Specifiers, false), decl.Declarators
	if len(declarators) == 0 && base.Kind == types.Record && decl.Tagged != nil && decl.Tagged.Tag == nil {
		declarators = []*syntax.Declarator{{Pos: decl.Pos}}
	}
	for _, d := range declarators {
		t := c.derive(base, decl, d)
		c.checkMember(record, t, d.Pos)
		align := t.Align()
		if !t.IsComplete() {
			align = t.Elem.Align()
		}
		if inner := t.Innermost(); (owner.isMS || s.IsMS) && inner.IsArithmetic() && align < inner.Size() {
			c.fail(d.Pos, "ms_struct is not supported for a member whose type has a lowered alignment")
		}
		if owner.isPacked || findAttribute("packed", decl.Attributes, d.Attributes) != nil {
			align = 1
		}
		if align = max(align, c.alignment(decl.Attributes, d.Attributes)); s.Pack != 0 {
			align = min(align, s.Pack)
		}
		if duplicate := record.AddField(d.Name, t, align); duplicate != nil {
			c.fail(d.Pos, "duplicate member '%s'", duplicate.Text)
		}
		strictest = max(strictest, align)
	}
	return strictest
}

func (c *Checker) checkMember(record, t types.Type, pos source.Pos) {
	fields, inner := record.Record.Fields, t.Innermost()
	switch {
	case !inner.IsComplete():
		c.fail(pos, "a member has incomplete type '%v'", t)
	case !t.IsComplete() && (len(fields) == 0 || record.Record.IsUnion):
		c.fail(pos, "a flexible array must follow another member of a structure")
	case len(fields) > 0 && !fields[len(fields)-1].Type.IsComplete():
		c.fail(pos, "a flexible array must be the last member")
	case isUnstorable(inner) || inner.Kind == types.Event:
		c.fail(pos, "a member cannot have type '%v'", t)
	case t.HasSpace:
		c.fail(pos, "a member may not be qualified with an address space")
	case inner.Kind == types.Record && inner.Record.Depth == maxTypeDepth:
		c.log.Fatalf(pos, "structures are nested more than %d deep", maxTypeDepth)
	case record.Size()+t.Size() > types.MaxSize:
		c.fail(pos, "the structure is too large")
	}
}

// enumeration declares the enumerators. Those that do not fit an int keep their
// values, and take the type of the enumeration.
func (c *Checker) enumeration(declared *tag, s *syntax.Tagged) types.Type {
	if s.Underlying != nil {
		return c.fixedEnumeration(s)
	}
	var lowest int64
	var highest uint64
	var wide []*tree.Expr
	previous := c.intConst(types.Int, -1, s.Pos)
	for _, d := range s.Enumerators {
		c.declaring(d.Name, func() {
			value := c.enumerator(d, previous)
			if isNegative(value) {
				lowest = min(lowest, int64(value.Bits))
			} else {
				highest = max(highest, value.Bits)
			}
			if value.Type.Kind != types.Int {
				wide = append(wide, value)
			}
			c.bind(d.Name, d.Pos, entity{enumerator: value})
			previous = value
		})
	}
	size := int64(4)
	if declared.isPacked {
		size = 1
	}
	t := types.Scalar(integerHolding(lowest, highest, size))
	for _, value := range wide {
		value.Type = t
	}
	return t
}

// fixedEnumeration declares enumerators whose type the source names.
func (c *Checker) fixedEnumeration(s *syntax.Tagged) types.Type {
	t, previous := c.typeName(s.Underlying).Plain(), c.intConst(types.Int, -1, s.Pos)
	if !t.IsInteger() {
		c.fail(s.Pos, "an enumeration's type must be an integer, not '%v'", t)
	}
	for _, d := range s.Enumerators {
		c.declaring(d.Name, func() {
			previous = c.convert(c.enumerator(d, previous), t)
			c.bind(d.Name, d.Pos, entity{enumerator: previous})
		})
	}
	return t
}

func (c *Checker) enumerator(d *syntax.Declarator, previous *tree.Expr) *tree.Expr {
	value := c.intConst(max(types.Long, previous.Type.Kind), int64(previous.Bits)+1, d.Pos)
	if d.Init != nil {
		value = c.constantInt(d.Init, "")
	}
	if n := int64(value.Bits); n >= math.MinInt32 && n <= math.MaxInt32 && (n < 0) == isNegative(value) {
		return c.intConst(types.Int, n, d.Pos)
	}
	return value
}

// integerHolding returns the narrowest integer, of the given size or more, that holds a range.
func integerHolding(lowest int64, highest uint64, size int64) types.Kind {
	magnitude := highest
	if lowest < 0 {
		magnitude = max(highest, uint64(^lowest))<<1 | highest&(1<<63)
	}
	for size < 8 && magnitude>>(8*size) != 0 {
		size *= 2
	}
	if lowest < 0 {
		return types.SignedOfSize(size)
	}
	return unsignedOfSize(size)
}
