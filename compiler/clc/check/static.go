package check

import (
	"encoding/binary"
	"slices"

	"gocl/compiler/clc/token"
	"gocl/compiler/clc/tree"
	"gocl/compiler/clc/types"
	"gocl/compiler/ir"
)

// This file evaluates what folding leaves of a constant expression: vectors,
// addresses, and reads of constant variables.

// maxDataBytes bounds the initial data of all variables together.
const maxDataBytes = 256 << 20

// static is a value that is known before the program runs.
type static struct {
	lanes [16]uint64
	// base is the variable whose address is added to the first lane, or nil.
	base *tree.Variable
}

// folded returns a Const for a scalar whose value is known, and otherwise x.
func (c *Checker) folded(x *tree.Expr) *tree.Expr {
	if x.Op != tree.Const && x.Type.IsScalar() {
		if value := evaluate(x); value != nil && value.base == nil {
			return c.constant(x.Type, value.lanes[0], x.Pos)
		}
	}
	return x
}

// evaluate returns nil if x is not constant.
func evaluate(x *tree.Expr) *static {
	switch x.Op {
	case tree.Const:
		return &static{lanes: [16]uint64{x.Bits}}
	case tree.Var, tree.Literal, tree.Deref, tree.Member, tree.Element:
		return load(x)
	case tree.AddressOf:
		return locate(x.X)
	case tree.Advance:
		return displace(evaluate(x.X), x, x.Type.Elem.Stride())
	case tree.Concat:
		return evaluateConcat(x)
	case tree.Swizzle, tree.Convert, tree.Bitcast, tree.Splat, tree.Negate:
		if value := evaluate(x.X); value != nil {
			return evaluateUnary(x, value)
		}
	case tree.Choose, tree.Logical:
		return evaluateChoice(x)
	case tree.Arithmetic, tree.Compare, tree.Distance:
		if left := evaluate(x.X); left != nil {
			return evaluateBinary(x, left, evaluate(x.Y))
		}
	}
	return nil
}

func evaluateChoice(x *tree.Expr) *static {
	holds, known := evaluateTruth(x.X)
	switch {
	case !known:
		return nil
	case x.Op == tree.Choose && holds:
		return evaluate(x.Y)
	case x.Op == tree.Choose:
		return evaluate(x.Z)
	case holds == (x.Operator == token.AndAnd):
		if holds, known = evaluateTruth(x.Y); !known {
			return nil
		}
	}
	return &static{lanes: [16]uint64{boolBits(holds)}}
}

func evaluateTruth(x *tree.Expr) (holds, known bool) {
	value := evaluate(x)
	return value != nil && (value.base != nil || isTrue(x.Type, value.lanes[0])), value != nil
}

func evaluateConcat(x *tree.Expr) *static {
	joined, next := new(static), 0
	for _, arg := range x.Args {
		part := evaluate(arg)
		if part == nil || part.base != nil {
			return nil
		}
		next += copy(joined.lanes[next:], part.lanes[:arg.Type.Lanes])
	}
	return joined
}

func evaluateUnary(x *tree.Expr, value *static) *static {
	from, to, operand := x.X.Type, x.Type, value.lanes
	switch {
	case value.base != nil && x.Op == tree.Convert && to.Size() == 8 && !to.Kind.IsFloat():
		// A generic pointer to a global variable has the same bits.
		return value
	case value.base != nil || to.Kind == types.Void:
		return nil
	case x.Op == tree.Bitcast:
		var bytes [16 * 8]byte
		value.put(bytes[:], from)
		return decode(bytes[:], to)
	}
	for i := range to.Lanes {
		switch x.Op {
		case tree.Swizzle:
			value.lanes[i] = operand[x.SwizzleLane(i)]
		case tree.Convert:
			value.lanes[i] = foldConvert(from, to, operand[i])
		case tree.Splat:
			value.lanes[i] = operand[0]
		default:
			value.lanes[i] = foldNegate(to, operand[i])
		}
	}
	return value
}

func evaluateBinary(x *tree.Expr, left, right *static) *static {
	switch isOffset := x.Op == tree.Arithmetic && (x.Operator == token.Plus || x.Operator == token.Minus); {
	case right == nil:
		return nil
	case left.base == right.base && x.Op == tree.Distance:
		return &static{lanes: [16]uint64{uint64(int64(left.lanes[0]-right.lanes[0]) / max(x.X.Type.Elem.Stride(), 1))}}
	case left.base == right.base && (left.base == nil || x.Op == tree.Compare || x.Operator == token.Minus):
		left.base = nil
	case right.base == nil && right.lanes[0] == 0 && x.Op == tree.Compare: // no variable is at address zero
		left = &static{lanes: [16]uint64{1}}
	case right.base != nil || !isOffset:
		return nil
	}
	for i := range x.Type.Lanes {
		ok := true
		if x.Op == tree.Arithmetic {
			left.lanes[i], ok = foldArithmetic(x.Operator, x.Type, left.lanes[i], right.lanes[i])
		} else if left.lanes[i] = boolBits(foldCompare(x.Operator, x.X.Type, left.lanes[i], right.lanes[i])); x.Type.IsVector() {
			left.lanes[i] = -left.lanes[i]
		}
		if !ok {
			return nil
		}
	}
	return left
}

// locate returns the address of a place.
func locate(x *tree.Expr) *static {
	switch x.Op {
	case tree.Var, tree.Literal:
		if space := x.Var.Type.Space; space == ir.Global || space == ir.Constant {
			return &static{base: x.Var}
		}
	case tree.Deref:
		return evaluate(x.X)
	case tree.Member:
		if address := locate(x.X); address != nil {
			address.lanes[0] += x.Bits
			return address
		}
	case tree.Element:
		return displace(locate(x.X), x, x.Type.Size())
	}
	return nil
}

// displace moves an address by the index of an Element or an Advance.
func displace(address *static, x *tree.Expr, stride int64) *static {
	if address == nil {
		return nil
	}
	index := evaluate(x.Y)
	if index == nil || index.base != nil {
		return nil
	}
	if x.Operator == token.Minus {
		stride = -stride
	}
	address.lanes[0] += index.lanes[0] * uint64(stride)
	return address
}

// isFixed reports whether a place is part of a variable whose Data never changes.
func isFixed(place *tree.Expr, address *static) bool {
	if address == nil || address.base == nil {
		return false
	}
	v := address.base
	return v.Data != nil && !v.Type.Volatile && (v.Space == ir.Constant || v.Type.Const || place.Op == tree.Literal)
}

func load(x *tree.Expr) *static {
	address := locate(x)
	if !isFixed(x, address) || x.Type.Kind.IsAggregate() || address.lanes[0] >= uint64(address.base.Type.Size()) {
		return nil
	}
	v, offset := address.base, int64(address.lanes[0])
	for _, r := range v.Pointers {
		if r.Offset == offset && x.Type.Size() == 8 && !x.Type.IsVector() {
			return &static{lanes: [16]uint64{uint64(r.Addend)}, base: r.Target}
		}
	}
	var bytes [16 * 8]byte
	copy(bytes[:], v.Data[min(offset, int64(len(v.Data))):])
	return decode(bytes[:], x.Type)
}

func laneSize(t types.Type) int { return max(1, t.IR().Bits()/8) }

// put writes the lanes of a type as a device holds them.
func (s *static) put(bytes []byte, t types.Type) {
	var word [8]byte
	for i, lane := range s.lanes[:t.Lanes] {
		binary.LittleEndian.PutUint64(word[:], lane)
		copy(bytes[i*laneSize(t):], word[:laneSize(t)])
	}
}

func decode(bytes []byte, t types.Type) *static {
	value := new(static)
	for i := range t.Lanes {
		var word [8]byte
		copy(word[:laneSize(t)], bytes[i*laneSize(t):])
		value.lanes[i] = wrap(t, binary.LittleEndian.Uint64(word[:]))
	}
	return value
}

// encode turns a variable's Init into Data and Pointers. It returns the first
// value that is not constant, and then changes nothing.
func (c *Checker) encode(v *tree.Variable) (offender *tree.Expr) {
	image := tree.Variable{Data: []byte{}}
	for _, store := range v.Init {
		end := store.Offset + store.Size
		if store.Offset < int64(len(image.Data)) {
			overwritten := image.Data[store.Offset:min(end, int64(len(image.Data)))]
			c.spendData(v, int64(len(overwritten)+len(image.Pointers)))
			clear(overwritten)
			image.Pointers = slices.DeleteFunc(image.Pointers, func(r tree.Relocation) bool {
				return r.Offset+8 > store.Offset && r.Offset < end
			})
		}
		if store.Value == nil {
			continue
		}
		if more := end - int64(len(image.Data)); more > 0 {
			c.spendData(v, more)
			image.Data = append(image.Data, make([]byte, more)...)
		}
		if !encodeStore(&image, store) {
			return store.Value
		}
	}
	v.Data, v.Pointers = image.Data, image.Pointers
	return nil
}

func (c *Checker) spendData(v *tree.Variable, bytes int64) {
	if c.dataBytes += bytes; c.dataBytes > maxDataBytes {
		c.log.Fatalf(v.Pos, "initialisers write more than the limit of %d MiB", maxDataBytes>>20)
	}
}

func encodeStore(image *tree.Variable, store tree.Store) bool {
	x, bytes := store.Value, image.Data[store.Offset:store.Offset+store.Size]
	switch {
	case x.Op == tree.Const: // spares large tables an allocation for each element
		(&static{lanes: [16]uint64{x.Bits}}).put(bytes, x.Type)
		return true
	case x.Type.Kind.IsAggregate():
		return copyStatic(image, store)
	}
	value := evaluate(x)
	switch {
	case value == nil:
		return false
	case value.base == nil:
		value.put(bytes, x.Type)
	default:
		image.Pointers = append(image.Pointers, tree.Relocation{Offset: store.Offset, Target: value.base, Addend: int64(value.lanes[0])})
	}
	return true
}

// copyStatic initialises an aggregate from part of another variable.
func copyStatic(image *tree.Variable, store tree.Store) bool {
	from := locate(store.Value)
	if !isFixed(store.Value, from) || from.lanes[0] > uint64(from.base.Type.Size()) {
		return false
	}
	v, start := from.base, int64(from.lanes[0])
	copy(image.Data[store.Offset:store.Offset+store.Size], v.Data[min(start, int64(len(v.Data))):])
	for _, r := range v.Pointers {
		if r.Offset -= start; r.Offset >= 0 && r.Offset+8 <= store.Size {
			r.Offset += store.Offset
			image.Pointers = append(image.Pointers, r)
		}
	}
	return true
}
