package printf

import "strings"

// maxField bounds a width or precision, and so the text that a record can ask for.
const maxField = 1 << 16

// specifier is %[flags][width][.precision][vector][length]conversion, and the text before it.
type specifier struct {
	literal string
	// text is the specifier as it was written, or empty at the end of a format.
	text                                      string
	left, plus, space, alternate, zeros, caps bool
	width, precision                          int // precision is negative if absent
	// These say that a star takes the field from an argument.
	widthFollows, precisionFollows bool
	lanes                          int // zero without a vector specifier
	// integerSize is the most bytes that the length lets an integer have.
	integerSize int
	// conversion is in lower case, or zero if the specifier is malformed.
	conversion byte
}

// parse cuts a format into specifiers.
func parse(format string) (specifiers []specifier) {
	for {
		literal, rest, found := strings.Cut(format, "%")
		s := specifier{literal: literal}
		if !found {
			return append(specifiers, s)
		}
		after := s.read(rest)
		s.text, format = format[len(literal):len(format)-len(after)], after
		specifiers = append(specifiers, s)
	}
}

// read takes what follows a percent sign, and returns the rest.
func (s *specifier) read(text string) string {
	span := func(set string) string {
		rest := strings.TrimLeft(text, set)
		taken := text[:len(text)-len(rest)]
		text = rest
		return taken
	}
	number := func() (n int) {
		for _, digit := range span("0123456789") {
			n = min(10*n+int(digit-'0'), maxField)
		}
		return n
	}
	flags := span("-+ #0")
	has := func(flag string) bool { return strings.Contains(flags, flag) }
	s.left, s.plus, s.space, s.alternate, s.zeros = has("-"), has("+"), has(" "), has("#"), has("0")
	s.widthFollows, s.width, s.precision = span("*") != "", number(), -1
	if span(".") != "" {
		s.precisionFollows, s.precision = span("*") != "", number()
	}
	if span("v") != "" {
		s.lanes = number()
	}
	switch s.integerSize = 8; span("hlzjt") {
	case "hh":
		s.integerSize = 1
	case "h":
		s.integerSize = 2
	case "", "hl":
		s.integerSize = 4
	}
	if text == "" {
		return ""
	}
	if strings.ContainsAny(text[:1], "%diouxXcspfFeEgGaA") {
		s.conversion = text[0] | 0x20
		s.caps = s.conversion != text[0]
	}
	return text[1:]
}

// takeFields reads the arguments that stars stand for, and returns the rest.
func (s *specifier) takeFields(args []item) []item {
	take := func() int {
		n := int32(args[0].lane(0))
		args = args[1:]
		return max(-maxField, min(int(n), maxField))
	}
	if s.widthFollows && len(args) > 0 {
		if s.width = take(); s.width < 0 {
			s.left, s.width = true, -s.width
		}
	}
	if s.precisionFollows && len(args) > 0 {
		s.precision = take()
	}
	return args
}
