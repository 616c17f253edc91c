package ir

import (
	"strings"
	"testing"
)

func TestVerifyNamesTheFault(t *testing.T) {
	for body, want := range map[string]string{
		"%x = add i32 %a, 1:i64\nreturn":                     "do not suit",
		"%x = add i32 %a\nreturn":                            "wants 2 operands",
		"%x = add i32 %y, %a\n%y = add i32 %a, %a\nreturn":   "does not dominate",
		"%x = trunc i64 %a\nreturn":                          "do not suit",
		"%x = eq bool %c, %c\nreturn":                        "do not suit",
		"%x = load i32 %p\nreturn":                           "alignment",
		"store %p, %c align=1\nreturn":                       "do not suit",
		"%x = gather i32x8 %p, 0:i32x16, 1:boolx8\nreturn":   "do not suit",
		"%x = word i32x8 0:i32x8\nreturn":                    "do not suit",
		"return %a":                                          "exit",
		"jump b0":                                            "entry",
		"branch %c b1 b1\nb1:\nreturn":                       "repeated",
		"switch %a b1, 1 b2, 1 b1\nb1:\nreturn\nb2:\nreturn": "exit",
		"branch %c b1 b2\nb1:\n%x = abs i32 %a\njump b2\nb2:\n%y = abs i32 %x\nreturn": "does not dominate",
		"%x = frobnicate i32\nreturn":   "no operation",
		"%x = abs i32 %nothing\nreturn": "not defined",

		"%q = gatherquads i32x64 %p, 0:i64x64, 1:boolx64 scale=16\n%w = word i32x64 %q index=3\n" +
			"scatterquads %p, 0:i32x64, 1:boolx64, %w, %w, %w, %w\nreturn": "",
		"%x = gather i8x16 %p, 0:i32x16, 1:boolx16\nreturn": "",
	} {
		_, err := Parse("func @f(%a i32, %c bool, %p ptr.global) void {\nb0:\n" + body + "\n}")
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngot %v, want %q", body, err, want)
		}
	}
}
