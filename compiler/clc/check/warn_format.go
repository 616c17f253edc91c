package check

import (
	"regexp"
	"strconv"
	"strings"
	"sync"

	"gocl/compiler/clc/source"
	"gocl/compiler/clc/syntax"
	"gocl/compiler/clc/token"
	"gocl/compiler/clc/tree"
	"gocl/compiler/clc/types"
)

// conversionPattern gives a conversion's width and precision, lanes, length and letter.
var conversionPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)%[-+ #0']*([\d*]*\.?[\d*]*)(?:v(\d+))?([hljztLq]*)(.?)`)
})

// warnOfFormat compares printf's arguments with a format that is a literal.
func (c *Checker) warnOfFormat(format *syntax.Expr, args []*tree.Expr) {
	if format = unparen(format); format.Op != token.StringLiteral || format.IsWide || strings.ContainsAny(format.Name.Text, "$\x00") {
		return
	}
	for _, match := range conversionPattern().FindAllStringSubmatch(format.Name.Text, -1) {
		whole, stars, length, letter := match[0], strings.Count(match[1], "*"), match[3], match[4]
		switch {
		case letter == "%":
			continue
		case letter == "" || !strings.ContainsAny(letter, "diouxXcfFeEgGaAsp"):
			if letter != "" && !strings.ContainsAny(letter, "nCSmPbB") { // which some C libraries have
				c.log.Warnf(source.FormatSpecifier, format.Pos, "invalid conversion %q", whole)
			}
			return
		case len(args) <= stars:
			c.log.Warnf(source.FormatMissingArguments, format.Pos, "no argument is left for %q", whole)
			return
		}
		lanes, _ := strconv.Atoi(match[2])
		if arg := args[stars]; !suitsConversion(arg.Type, max(lanes, 1), length, letter) {
			c.log.Warnf(source.Format, arg.Pos, "%q does not suit an argument of type '%v'", whole, arg.Type.Plain())
		}
		args = args[stars+1:]
	}
	if len(args) > 0 {
		c.log.Warnf(source.FormatExtraArguments, args[0].Pos, "the format does not use this argument")
	}
}

func suitsConversion(t types.Type, lanes int, length, letter string) bool {
	switch {
	case t.Lanes != lanes:
		return false
	case letter == "s" || letter == "p":
		return t.Kind == types.Pointer
	case strings.ContainsAny(letter, "fFeEgGaA"):
		return t.Kind.IsFloat()
	case length == "" && lanes == 1:
		return t.Kind.IsInt() && t.Size() < 8
	}
	return t.Kind.IsInt() && (length != "l" || t.Size() == 8 || letter == "c")
}
