package token

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

// IsFloat reports whether a Number is spelt as a floating-point literal.
func IsFloat(text string) bool {
	if isHex(text) {
		return strings.ContainsAny(text, ".pP")
	}
	return strings.ContainsAny(text, ".eE")
}

func isHex(text string) bool { return len(text) > 2 && text[0] == '0' && text[1]|0x20 == 'x' }

// Integer is an integer literal.
type Integer struct {
	Value                   uint64
	Unsigned, Long, Decimal bool
}

// ParseInteger reads a Number that is not a float. The suffix ll means l, since
// OpenCL has no wider type.
func ParseInteger(text string) (Integer, error) {
	digits := strings.TrimRight(text, "uUlL")
	var literal Integer
	switch strings.ToLower(text[len(digits):]) {
	case "":
	case "u":
		literal.Unsigned = true
	case "l", "ll":
		literal.Long = true
	case "ul", "lu", "ull", "llu":
		literal.Unsigned, literal.Long = true, true
	default:
		return literal, fmt.Errorf("invalid suffix on integer constant '%s'", text)
	}
	var err error
	literal.Decimal = digits[0] != '0'
	literal.Value, err = strconv.ParseUint(digits, 0, 64)
	switch {
	case errors.Is(err, strconv.ErrRange):
		return literal, errors.New("integer literal is too large to be represented in any integer type")
	case err != nil || strings.ContainsAny(digits, "_oO"): // which only Go allows
		return literal, fmt.Errorf("invalid integer constant '%s'", text)
	}
	return literal, nil
}

// ParseFloat reads a floating-point literal and returns the width that its
// suffix asks for, or else the given one. A value too large becomes infinite.
func ParseFloat(text string, defaultBits int) (value float64, bits int, err error) {
	if before, ok := strings.CutSuffix(text, "f16"); ok {
		text = before + "h"
	}
	digits := text[:len(text)-1]
	switch text[len(digits)] {
	case 'f', 'F':
		bits = 32
	case 'h', 'H':
		bits = 16
	case 'l', 'L':
		bits = 64
	default:
		digits, bits = text, defaultBits
	}
	precision := 64
	if bits == 32 {
		precision = 32 // rounding by way of a double could round twice
	}
	value, err = strconv.ParseFloat(digits, precision)
	if errors.Is(err, strconv.ErrSyntax) || strings.Contains(digits, "_") {
		return 0, bits, fmt.Errorf("invalid floating-point constant '%s'", text)
	}
	return value, bits, nil
}

// ParseChar returns the value of a CharLiteral; char is signed.
func ParseChar(text string) (int32, error) {
	bytes, err := Unquote(text)
	switch {
	case err != nil:
		return 0, err
	case bytes == "":
		return 0, errors.New("empty character constant")
	case text[0] == 'L':
		wide, _ := utf8.DecodeRuneInString(bytes)
		return wide, nil
	case len(bytes) == 1:
		return int32(int8(bytes[0])), nil
	}
	var value int32
	for _, b := range []byte(bytes) {
		value = value<<8 | int32(b)
	}
	return value, nil
}

// Unquote returns the bytes that a StringLiteral or a CharLiteral stands for.
func Unquote(text string) (string, error) {
	rest := text[strings.IndexAny(text, `"'`)+1 : len(text)-1]
	var bytes []byte
	for {
		before, escape, found := strings.Cut(rest, `\`)
		if !found {
			return string(bytes) + before, nil
		}
		var err error
		if bytes, rest, err = unescape(append(bytes, before...), escape); err != nil {
			return "", err
		}
	}
}

// unescape appends the escape sequence at the start of text, which follows a backslash.
func unescape(bytes []byte, text string) (_ []byte, rest string, err error) {
	const octal, hex = "01234567", "0123456789abcdefABCDEF"
	if text == "" {
		return nil, "", errors.New("a literal ends in a backslash")
	}
	var value uint64
	switch c := text[0]; {
	case c == 'x':
		rest = strings.TrimLeft(text[1:], hex)
		value, err = strconv.ParseUint(text[1:len(text)-len(rest)], 16, 8)
	case c >= '0' && c <= '7':
		digits := text[:min(3, len(text))]
		digits = digits[:len(digits)-len(strings.TrimLeft(digits, octal))]
		rest = text[len(digits):]
		value, err = strconv.ParseUint(digits, 8, 8)
	case c == 'u' || c == 'U':
		var r rune
		if r, _, rest, err = strconv.UnquoteChar(`\`+text[:min(9, len(text))], 0); err == nil {
			return utf8.AppendRune(bytes, r), text[min(9, len(text))-len(rest):], nil
		}
	default:
		value, rest = uint64(c), text[1:]
		if i := strings.IndexByte("abefnrtv", c); i >= 0 {
			value = uint64("\a\b\x1b\f\n\r\t\v"[i])
		}
	}
	if err != nil {
		return nil, "", errors.New("escape sequence is malformed or out of range")
	}
	return append(bytes, byte(value)), rest, nil
}
