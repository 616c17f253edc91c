// Package wire writes plain Go data as compact bytes. Unlike encoding/gob it
// needs no setting up, which would show in the time of a small build, and it
// records no types: the reader must know them.
//
// Integers and booleans are varints as in encoding/binary. Strings and slices
// are a length and then their elements; arrays and structures are their parts
// in order; a pointer is a boolean and then, unless it is nil, its value.
// Functions are left out.
package wire

import (
	"encoding/binary"
	"errors"
	"reflect"
)

// ErrMalformed says that bytes are not the encoding of the expected type.
var ErrMalformed = errors.New("malformed data")

// Append appends the encoding of *value. It panics on a type that wire lacks.
func Append[T any](b []byte, value *T) []byte { return encode(b, reflect.ValueOf(value).Elem()) }

func encode(b []byte, v reflect.Value) []byte {
	switch v.Kind() {
	case reflect.Func:
	case reflect.Bool:
		return appendBool(b, v.Bool())
	case reflect.String:
		return append(binary.AppendUvarint(b, uint64(v.Len())), v.String()...)
	case reflect.Pointer:
		if b = appendBool(b, !v.IsNil()); !v.IsNil() {
			b = encode(b, v.Elem())
		}
	case reflect.Struct:
		for i := range v.NumField() {
			b = encode(b, v.Field(i))
		}
	case reflect.Slice:
		b = binary.AppendUvarint(b, uint64(v.Len()))
		if holdsBytes(v) {
			return append(b, v.Bytes()...)
		}
		fallthrough
	case reflect.Array:
		for i := range v.Len() {
			b = encode(b, v.Index(i))
		}
	default:
		if v.CanInt() {
			return binary.AppendVarint(b, v.Int())
		}
		return binary.AppendUvarint(b, v.Uint())
	}
	return b
}

func appendBool(b []byte, holds bool) []byte {
	if holds {
		return append(b, 1)
	}
	return append(b, 0)
}

func holdsBytes(v reflect.Value) bool { return v.Type().Elem().Kind() == reflect.Uint8 }

// Decode reads all of data as a T, whose byte slices point into data.
func Decode[T any](data []byte) (*T, error) {
	d, value := decoder{data: data}, new(T)
	d.decode(reflect.ValueOf(value).Elem())
	if d.failed || len(d.data) > 0 {
		return nil, ErrMalformed
	}
	return value, nil
}

// decoder gives zeros once it has failed.
type decoder struct {
	data   []byte
	failed bool
}

func (d *decoder) decode(v reflect.Value) {
	switch v.Kind() {
	case reflect.Func:
	case reflect.Bool:
		v.SetBool(d.number(1) == 1)
	case reflect.String:
		v.SetString(string(d.bytes()))
	case reflect.Pointer:
		if d.number(1) == 1 {
			v.Set(reflect.New(v.Type().Elem()))
			d.decode(v.Elem())
		}
	case reflect.Struct:
		for i := range v.NumField() {
			d.decode(v.Field(i))
		}
	case reflect.Slice:
		d.slice(v)
	case reflect.Array:
		for i := range v.Len() {
			d.decode(v.Index(i))
		}
	default:
		n := d.number(^uint64(0) >> (64 - v.Type().Bits()))
		if v.CanInt() {
			v.SetInt(int64(n>>1) ^ -int64(n&1))
		} else {
			v.SetUint(n)
		}
	}
}

func (d *decoder) slice(v reflect.Value) {
	if holdsBytes(v) {
		if b := d.bytes(); len(b) > 0 {
			v.SetBytes(b)
		}
		return
	}
	// Growing by the element keeps a false length from reserving memory.
	for i, n := 0, d.length(); i < n && !d.failed; i++ {
		v.Grow(1)
		v.SetLen(i + 1)
		d.decode(v.Index(i))
	}
}

func (d *decoder) number(limit uint64) uint64 {
	n, size := binary.Uvarint(d.data)
	if size <= 0 || n > limit {
		d.data, d.failed = nil, true
		return 0
	}
	d.data = d.data[size:]
	return n
}

func (d *decoder) length() int {
	n := d.number(^uint64(0))
	if n > uint64(len(d.data)) {
		d.data, d.failed = nil, true
		return 0
	}
	return int(n)
}

func (d *decoder) bytes() []byte {
	n := d.length()
	b := d.data[:n:n]
	d.data = d.data[n:]
	return b
}
