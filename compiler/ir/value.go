package ir

// Value is an operation and its result.
type Value struct {
	// ID is dense within the function and below Function.NumValues.
	ID   int32
	Type Type
	Op   Op
	Attributes
	Pos  Pos
	Args []*Value
	// Block is nil for a leaf.
	Block *Block

	replacement *Value
	// inlineArgs backs Args for most values, which saves an allocation each.
	inlineArgs [3]*Value
}

// Attributes are a value's constant operands. Op's comments say which apply;
// the others are zero, so that Attributes compare with ==.
type Attributes struct {
	Flags  Flags
	Atomic AtomicOp
	Order  Order
	Scope  Scope
	Query  Query
	Space  Space
	Index  int32
	// Align is a power of two that divides the address, or both addresses.
	Align int32
	// Bits is zero above the type's width. On an integer that is no constant, it
	// promises, unless it is zero, that the value is no greater, read as unsigned.
	Bits          uint64
	Scale, Offset int64
	Variable      *Variable
	Callee        *Function
	Assembly      *Assembly
}

// Pos is a place in Module.Files. Lines count from 1; the zero Pos is nowhere.
type Pos struct {
	Line         uint32
	File, Column uint16
}

// Has reports whether the value has all the given flags.
func (v *Value) Has(flags Flags) bool { return v.Flags&flags == flags }

// IsConst reports whether the value is a constant.
func (v *Value) IsConst() bool { return v.Op == OpConst }

// IsInt reports whether the value is the constant n, cut to its type's width.
func (v *Value) IsInt(n int64) bool { return v.Op == OpConst && v.Bits == uint64(n)&v.Type.Mask() }

// Signed returns a constant, sign-extended.
func (v *Value) Signed() int64 {
	unused := 64 - v.Type.Bits()
	return int64(v.Bits<<unused) >> unused
}

// Float returns a floating-point constant.
func (v *Value) Float() float64 { return v.Type.FloatValue(v.Bits) }

// HasEffect reports whether the value must be kept even if nothing uses it.
func (v *Value) HasEffect() bool { return v.Op.Writes() || v.Has(Volatile) }

// HasClearSign reports whether an integer's own operation shows that it is not negative.
func (v *Value) HasClearSign() bool {
	switch v.Op {
	case OpShrU:
		return v.Args[1].IsConst() && v.Args[1].Bits > 0
	case OpAnd:
		return v.Args[1].IsConst() && v.Args[1].Signed() >= 0
	}
	return v.Op == OpZExt
}

// Reset makes the value another operation of the same type, in place.
func (v *Value) Reset(op Op, args ...*Value) {
	v.Op, v.Attributes = op, Attributes{}
	v.Args = append(v.inlineArgs[:0], args...)
}

// ReplaceWith removes the value and, at the next Sweep, points its uses to other.
func (v *Value) ReplaceWith(other *Value) {
	v.Remove()
	v.replacement = other
}

// Remove takes an unused value out of its block at the next Sweep.
func (v *Value) Remove() { v.Op, v.Args = OpInvalid, nil }

// Current follows replacements that are not swept yet.
func (v *Value) Current() *Value {
	last := v
	for last.replacement != nil {
		last = last.replacement
	}
	for v != last {
		next := v.replacement
		v.replacement = last
		v = next
	}
	return last
}

// UpdateArgs points the operands to their replacements.
func (v *Value) UpdateArgs() {
	for i, arg := range v.Args {
		if arg.replacement != nil {
			v.Args[i] = arg.Current()
		}
	}
}

// SplitOffset takes the constant offsets off a pointer.
func SplitOffset(pointer *Value) (base *Value, offset int64) {
	for pointer.Op == OpAddress && len(pointer.Args) == 1 {
		pointer, offset = pointer.Args[0], offset+pointer.Offset
	}
	return pointer, offset
}
