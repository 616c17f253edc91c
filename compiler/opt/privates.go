package opt

import (
	"slices"

	"gocl/compiler/ir"
)

// private is what a function does with one of its private variables.
type private struct {
	*ir.Variable
	// accesses holds the loads, stores, copies and fills, in the order of the blocks.
	accesses []*ir.Value
	// escapes says that its address has some other use, or that an access is volatile.
	escapes bool
	// indexed says that the offset or the size of some access is not constant.
	indexed bool
	read    bool
	// copied is the size of its largest constant copy or fill.
	copied int64
}

// place is where a pointer points, if that is into a private variable.
type place struct {
	*private
	offset   int64
	variable bool // the offset has a variable part too
}

// privateUses follows the addresses of private variables through address
// arithmetic and casts. It needs f.Blocks in reverse postorder.
type privateUses struct {
	all    []private
	places table[place]
}

func findPrivateUses(f *ir.Function) *privateUses {
	u := &privateUses{all: make([]private, len(f.Privates)), places: newTable[place](f)}
	for i, variable := range f.Privates {
		u.all[i].Variable = variable
		u.places.set(f.AddressOf(variable), place{private: &u.all[i]})
	}
	for v := range ir.Operations(f.Blocks) {
		for i, arg := range v.Args {
			if p := u.places[arg.ID]; p.private != nil {
				u.use(v, i, p)
			}
		}
	}
	for _, b := range f.Blocks {
		for _, phi := range b.Phis {
			u.escape(phi.Args...)
		}
		if b.Control != nil {
			u.escape(b.Control)
		}
	}
	return u
}

func (u *privateUses) escape(values ...*ir.Value) {
	for _, v := range values {
		if p := u.places[v.ID].private; p != nil {
			p.escapes = true
		}
	}
}

func (u *privateUses) use(v *ir.Value, operand int, p place) {
	switch {
	case v.Op == ir.OpAddress || v.Op == ir.OpSpaceCast:
		if p.offset += v.Offset; len(v.Args) == 2 && v.Args[1].IsConst() {
			p.offset += v.Args[1].Signed() * v.Scale
		} else if len(v.Args) == 2 {
			p.variable = true
		}
		u.places[v.ID] = p
		return
	case v.Has(ir.Volatile):
		p.escapes = true
	case v.Op == ir.OpLoad:
		p.read = true
	case v.Op == ir.OpStore && operand == 0:
	case isBulk(v):
		p.read = p.read || operand == 1
		if length := v.Args[2]; length.IsConst() && length.Signed() >= 0 {
			p.copied = max(p.copied, length.Signed())
		} else {
			p.indexed = true
		}
	default:
		p.escapes = true
	}
	p.indexed = p.indexed || p.variable
	p.accesses = append(p.accesses, v)
}

// discard removes the address arithmetic on the variables that gone selects,
// whose accesses the caller has removed, and the variables themselves.
func (u *privateUses) discard(f *ir.Function, gone func(*private) bool) {
	for v := range ir.Operations(f.Blocks) {
		if p := u.places.get(v).private; p != nil && gone(p) {
			v.Remove()
		}
	}
	f.Privates = slices.DeleteFunc(f.Privates, func(variable *ir.Variable) bool {
		return gone(u.places.get(f.AddressOf(variable)).private)
	})
	f.Sweep()
}

func isBulk(v *ir.Value) bool { return v.Op == ir.OpMemCopy || v.Op == ir.OpMemSet }
