package wire

import (
	"math"
	"reflect"
	"testing"
)

type record struct {
	Flag     bool
	Small    int8
	Wide     int64
	Unsigned uint64
	Text     string
	Bytes    []byte
	Triple   [3]uint32
	Children []*record
}

func sample() *record {
	return &record{
		true, -128, math.MinInt64, math.MaxUint64, "text", []byte{0, 255}, [3]uint32{1, 300, math.MaxUint32},
		[]*record{nil, {Small: 127}},
	}
}

func TestRoundTrip(t *testing.T) {
	got, err := Decode[record](Append(nil, sample()))
	if err != nil || !reflect.DeepEqual(got, sample()) {
		t.Fatalf("got %+v, %v", got, err)
	}
}

func TestWrongLengthsAreRefused(t *testing.T) {
	data := Append(nil, sample())
	for n := range data {
		if _, err := Decode[record](data[:n]); err == nil {
			t.Errorf("the first %d bytes were accepted", n)
		}
	}
	if _, err := Decode[record](append(data, 0)); err == nil {
		t.Error("a surplus byte was accepted")
	}
}

func TestOverflowIsRefused(t *testing.T) {
	if _, err := Decode[uint8](Append(nil, new(uint64(256)))); err == nil {
		t.Error("256 was accepted as a byte")
	}
}
