package analysis

import (
	"encoding/binary"
	"reflect"
	"testing"

	"gocl/compiler/ir"
	"gocl/target"
)

func parse(t *testing.T, text string) *ir.Module {
	t.Helper()
	m, err := ir.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestSegment(t *testing.T) {
	m := parse(t, `
		var @zeros global [100 x i64]
		var @plain constant i32 data=01
		var @pointee constant [2 x i32] data=0200000003
		var @holder constant ptr.constant pointer=(0 @pointee 4)
		var @tile local i32`)
	s, _, _ := LayOutSegment(m)
	want := []target.Variable{
		{Name: "pointee", Size: 8, Constant: true},
		{Name: "holder", Offset: 8, Size: 8, Constant: true},
		{Name: "zeros", Offset: 16, Size: 800},
	}
	if !reflect.DeepEqual(s.Variables, want) || s.Size != 816 || len(s.Data) != 16 {
		t.Fatalf("got %+v", s)
	}
	if !reflect.DeepEqual(s.Pointers, []int{8}) || s.Data[binary.LittleEndian.Uint64(s.Data[8:])] != 3 {
		t.Errorf("the pointer misses its mark: %+v", s)
	}
}
