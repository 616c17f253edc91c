package printf

import (
	"strings"
	"testing"
)

// FuzzFormat holds that any format gives bounded text, and that text with no conversion is itself.
func FuzzFormat(f *testing.F) {
	for _, format := range []string{"%d %s", "%#08.3v4hlf|%-+ 5v2hx", "%999999999d%.999999999f", "100%% %", "%n%*d%1$s", "plain"} {
		f.Add(format, "a %s string", int64(-7), 1.5, []byte{})
	}
	f.Fuzz(func(t *testing.T, format, s string, n int64, x float64, damage []byte) {
		call := record(format, n, s, x, []float32{1, 2, 3, float32(x)}, []int16{1, int16(n)}, int32(n))
		text := Append(nil, buffer(call))
		if len(text) > (1+strings.Count(format, "%"))<<24 {
			t.Errorf("%q gives %d bytes", format, len(text))
		}
		if !strings.ContainsAny(format, "%\x00") && string(text) != format {
			t.Errorf("%q gives %q", format, text)
		}
		if after := Append(nil, buffer(append(call, damage...))); !strings.HasPrefix(string(after), string(text)) {
			t.Errorf("damage after a record changed its text from %q to %q", text, after)
		}
	})
}
