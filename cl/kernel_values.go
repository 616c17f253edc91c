package cl

import (
	"encoding/binary"
	"reflect"
	"slices"
	"strings"

	"gocl/compiler/ir"
)

// This file checks a Go value against the type of a kernel's parameter, which C's interface cannot do.

// scalarKinds gives the OpenCL C types that each Go type may stand for. Go has no half, so its bits come as a uint16.
var scalarKinds = map[reflect.Kind][]ir.Kind{
	reflect.Bool: {ir.KindI8}, reflect.Int8: {ir.KindI8}, reflect.Uint8: {ir.KindI8},
	reflect.Int16: {ir.KindI16}, reflect.Uint16: {ir.KindI16, ir.KindF16},
	reflect.Int32: {ir.KindI32}, reflect.Uint32: {ir.KindI32}, reflect.Int64: {ir.KindI64}, reflect.Uint64: {ir.KindI64},
	reflect.Float32: {ir.KindF32}, reflect.Complex64: {ir.KindF32}, reflect.Float64: {ir.KindF64}, reflect.Complex128: {ir.KindF64},
}

var namedKinds = map[string]ir.Kind{
	"char": ir.KindI8, "short": ir.KindI16, "int": ir.KindI32, "long": ir.KindI64,
	"half": ir.KindF16, "float": ir.KindF32, "double": ir.KindF64,
}

// valueType is what is known of a parameter that is passed by value.
type valueType struct {
	// kind is that of each component: KindPointer for a structure, and KindVoid if it is unknown.
	kind ir.Kind
	// Neither is set where a typedef or SPIR-V hides the sign.
	signed, unsigned bool
}

func (k *Kernel) valueType(index int) valueType {
	name, unsigned := strings.CutPrefix(strings.TrimRight(k.signature.Args[index].TypeName, "0123456789"), "u")
	// A digit may also end the name of a typedef, as in "int64".
	if kind, ok := namedKinds[name]; ok && slices.Contains(vectorSuffixes, strings.TrimLeft(k.signature.Args[index].TypeName, "u"+name)) {
		return valueType{kind, !unsigned, unsigned}
	}
	for _, code := range k.code {
		if code != nil {
			t, _ := code.ParameterType(index)
			return valueType{kind: t.Kind}
		}
	}
	return valueType{}
}

var vectorSuffixes = []string{"", "2", "3", "4", "8", "16"}

// holds reports whether a kernel would see the same numbers as there are in v, apart from its size.
func (t valueType) holds(v reflect.Value) bool {
	v = reflect.Indirect(v)
	aggregate := v.Kind() == reflect.Array || v.Kind() == reflect.Slice || v.Kind() == reflect.Struct
	switch {
	case t.kind == ir.KindVoid:
		return true
	case t.kind == ir.KindPointer:
		return aggregate
	case v.Kind() == reflect.Struct:
		for field, value := range v.Fields() {
			if field.Name != "_" && !t.holds(value) {
				return false
			}
		}
		return true
	case aggregate:
		for i := range v.Len() {
			if !t.holds(v.Index(i)) {
				return false
			}
		}
		return true
	case !slices.Contains(scalarKinds[v.Kind()], t.kind):
		return false
	case v.CanInt():
		return !t.unsigned || v.Int() >= 0
	case v.CanUint() && t.kind != ir.KindF16:
		return !t.signed || v.Uint()>>(v.Type().Bits()-1) == 0
	}
	return true
}

// setValue is SetArg for a parameter that is passed by value.
func (k *Kernel) setValue(index int, value any) error {
	p := &k.signature.Args[index]
	bytes, err := binary.Append(nil, binary.LittleEndian, value)
	if err != nil || !k.valueType(index).holds(reflect.ValueOf(value)) {
		code := InvalidArgValue
		if err == nil && len(bytes) != p.Size {
			code = InvalidArgSize
		}
		return k.refuse(code, index, "does not take %T(%v)", value, value)
	}
	return k.SetRawArg(index, Slice(bytes), nil)
}
