package printf

import (
	"encoding/binary"
	"math"
	"testing"
)

// record lays out a call as a kernel does.
func record(args ...any) (data []byte) {
	for _, arg := range args {
		var payload []byte
		var tag uint64
		switch arg := arg.(type) {
		case string:
			payload, tag = []byte(arg), Tag(String, 1)
		case float64, []float64:
			tag = Tag(Float, 8)
		case []float32:
			tag = Tag(Float, 4)
		case int64:
			tag = Tag(Integer, 8)
		case []int16:
			tag = Tag(Integer, 2)
		default:
			tag = Tag(Integer, 4)
		}
		if _, isString := arg.(string); !isString {
			payload, _ = binary.Append(nil, binary.LittleEndian, arg)
		}
		data = append(binary.LittleEndian.AppendUint64(data, tag|uint64(len(payload))<<32), payload...)
		data = append(data, make([]byte, -len(payload)&7)...)
	}
	return binary.LittleEndian.AppendUint64(data, Tag(End, 0))
}

func buffer(records []byte) []byte {
	header := Header(1 << 20)
	binary.LittleEndian.PutUint32(header, uint32(len(records)))
	return append(header, records...)
}

func TestFormats(t *testing.T) {
	for want, args := range map[string][]any{
		"%n%s%d 7":                  {"%s %d", "%n%s%d", int32(7)},
		"   42|42   |00042|+42| 42": {"%5d|%-5d|%05d|%+d|% i", int32(42), int32(42), int32(42), int32(42), int32(42)},
		"  -007||0|4294967295":      {"%06.3d|%.0d|%#.0o|%u", int32(-7), int32(0), int32(0), int32(-1)},
		"0x00ff 0XFF 0 017":         {"%#06x %#X %#x %#o", int32(255), int32(255), int32(0), int32(15)},
		"-1 65535":                  {"%hhd %hu", int32(255), int32(-1)},
		"-9223372036854775808 0x20": {"%ld %p", int64(math.MinInt64), int64(32)},
		"1.500000 2 3. -0.0":        {"%f %.0f %#.0f %.1F", 1.5, 2.5, 3.0, math.Copysign(0, -1)},
		"1.234560e+02 1E-300":       {"%e %.0E", 123.456, 1e-300},
		"100000 1e+06 0.0001 1e-05": {"%g %g %g %g", 1e5, 1e6, 1e-4, 1e-5},
		"1.00000 0 1e+01":           {"%#g %g %.1g", 1.0, 0.0, 9.9},
		"0x1.8p+0 0X1.9AP-4 0x0p+0": {"%a %.2A %a", 1.5, 0.1, 0.0},
		"  inf -INF nan":            {"%05f %E %g", math.Inf(1), math.Inf(-1), math.NaN()},
		"  a|he|é  |(null)":         {"%3c|%.2s|%-4s|%s", int32('a'), "hello", "é", int64(0)},
		"1  |0.50":                  {"%*d|%.*f", int32(-3), int32(1), int32(2), 0.5},
		" 1.0, 2.5 fffe,3,4":        {"%4.1v2hlf %v3hx", []float32{1, 2.5}, []int16{-2, 3, 4}},
		"100% %y %d %":              {"100%% %y %d %"},
	} {
		if got := string(Append(nil, buffer(record(args...)))); got != want {
			t.Errorf("%q: got %q, want %q", args[0], got, want)
		}
	}
}

func TestDamageEndsTheText(t *testing.T) {
	first := record("%d ", int32(1))
	data := buffer(append(first, record("%s", "second")...))
	for end := HeaderSize + len(first); end < len(data); end++ {
		if got := string(Append(nil, data[:end])); got != "1 " {
			t.Errorf("cut at %d: got %q", end, got)
		}
	}
	for i := range data {
		damaged := append([]byte(nil), data...)
		damaged[i] ^= 0xff
		if text := Append(nil, damaged); len(text) > len(data) {
			t.Errorf("byte %d: got %d bytes of text", i, len(text))
		}
	}
}

func BenchmarkAppend(b *testing.B) {
	var records []byte
	for i := range 4096 {
		records = append(records, record("item %d has %f\n", int32(i), float64(float32(i)*0.37))...)
	}
	data := buffer(records)
	b.ReportAllocs()
	for b.Loop() {
		Append(nil, data)
	}
}
