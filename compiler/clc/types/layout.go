package types

import "gocl/compiler/ir"

// Layouts turns types into the IR's layouts, and shares those of one type.
type Layouts map[*Core]*ir.Layout

// Of returns the layout of a complete type.
func (l Layouts) Of(t Type) *ir.Layout {
	layout := l[t.Core]
	if layout != nil {
		return layout
	}
	switch t.Kind {
	case Array:
		layout = ir.ArrayOf(l.Of(t.Elem), max(t.Length, 0))
	case Record:
		layout = &ir.Layout{Size: t.size, Align: t.Plain().Align(), Type: ir.Void, Fields: l.fields(t.Record)}
	case Bool:
		layout = ir.LayoutOf(ir.I8)
	default:
		layout = ir.LayoutOf(t.value)
	}
	l[t.Core] = layout
	return layout
}

func (l Layouts) fields(m *Members) (fields []ir.Field) {
	for _, field := range m.Fields {
		switch next := (ir.Field{Offset: field.Offset, Layout: l.Of(field.Type)}); {
		case next.Layout.Size == 0:
		case !m.IsUnion || fields == nil:
			fields = append(fields, next)
		case next.Layout.Size > fields[0].Layout.Size:
			fields[0] = next
		}
	}
	return fields
}
