package types

import (
	"gocl/compiler/clc/token"
	"gocl/target"
)

// Members describes a structure or a union.
type Members struct {
	// Tag is empty for an anonymous one.
	Tag     string
	IsUnion bool
	// IsTransparent lets a call pass any member for the union.
	IsTransparent bool
	Fields        []Field
	// These look into nested aggregates too. HoldsSize is for size_t and its like.
	HoldsPointer, HoldsBool, HoldsSize, HoldsConst bool
	// Depth is 1 more than that of the deepest record among the members.
	Depth int
	// paths leads from each name, an anonymous member's too, to its index in Fields.
	paths map[*token.Name]int
}

// Field is a member. Only an anonymous structure or union has no Name.
type Field struct {
	Name          *token.Name
	Type          Type
	Offset, Align int64
}

// NewRecord returns an incomplete structure or union.
func NewRecord(tag string, isUnion bool) Type {
	members := &Members{Tag: tag, IsUnion: isUnion, Depth: 1, paths: map[*token.Name]int{}}
	return Type{Core: &Core{Kind: Record, Lanes: 1, Record: members}}
}

// AddField lays out the next member of a record. It returns a name that the record has twice, if any.
func (c *Core) AddField(name *token.Name, t Type, align int64) (duplicate *token.Name) {
	m, offset := c.Record, target.AlignUp(c.size, align)
	if m.IsUnion {
		offset = 0
	}
	c.size = max(c.size, offset+t.size)
	m.Fields = append(m.Fields, Field{name, t, offset, align})
	inner := t.Innermost()
	m.HoldsPointer, m.HoldsBool = m.HoldsPointer || inner.Kind == Pointer, m.HoldsBool || inner.Kind == Bool
	m.HoldsSize, m.HoldsConst = m.HoldsSize || inner.IsSize && inner.Kind != Pointer, m.HoldsConst || t.Const || inner.Const
	if nested := inner.Record; nested != nil {
		m.HoldsSize, m.HoldsConst = m.HoldsSize || nested.HoldsSize, m.HoldsConst || nested.HoldsConst
		m.HoldsPointer, m.HoldsBool = m.HoldsPointer || nested.HoldsPointer, m.HoldsBool || nested.HoldsBool
		m.Depth = max(m.Depth, nested.Depth+1)
	}
	return m.index(m.Fields[len(m.Fields)-1])
}

// index records the names that the last field brings.
func (m *Members) index(field Field) (duplicate *token.Name) {
	if field.Name == nil {
		for _, inner := range field.Type.Record.Fields {
			if name := m.index(inner); name != nil {
				duplicate = name
			}
		}
		return duplicate
	}
	if _, taken := m.paths[field.Name]; taken {
		return field.Name
	}
	m.paths[field.Name] = len(m.Fields) - 1
	return nil
}

// Complete ends a record's definition.
func (c *Core) Complete(align int64) { c.size, c.align = target.AlignUp(c.size, align), align }

// Find returns the index of the field that has a name, or of the anonymous one that holds it.
func (m *Members) Find(name *token.Name) (index int, found bool) {
	index, found = m.paths[name]
	return index, found
}
