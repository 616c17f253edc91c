package printf

import (
	"bytes"
	"math"
	"slices"
	"strconv"
)

// format appends one call's text. A specifier that is malformed or has no
// argument is printed as it stands. Each field is made in place, at the end of the text.
func format(text []byte, specifiers []specifier, args []item) []byte {
	for _, s := range specifiers {
		text, args = append(text, s.literal...), s.takeFields(args)
		switch {
		case s.conversion == '%':
			text = append(text, '%')
		case s.conversion == 0 || len(args) == 0:
			text = append(text, s.text...)
		default:
			text, args = s.appendItem(text, args[0]), args[1:]
		}
	}
	return text
}

func (s *specifier) appendItem(text []byte, arg item) []byte {
	start := len(text)
	switch s.conversion {
	case 's':
		body := arg.payload
		if arg.class != String {
			body = []byte("(null)")
		}
		if s.precision >= 0 {
			body = body[:min(s.precision, len(body))]
		}
		return s.finish(append(text, body...), start, noZeros)
	case 'c':
		return s.finish(append(text, byte(arg.lane(0))), start, noZeros)
	case 'p':
		return s.finish(strconv.AppendUint(append(text, "0x"...), arg.lane(0), 16), start, start+len("0x"))
	}
	for i := range max(1, min(s.lanes, arg.lanes())) {
		if i > 0 {
			text = append(text, ',')
		}
		switch s.conversion {
		case 'd', 'i', 'o', 'u', 'x':
			text = s.appendInteger(text, arg.lane(i), arg.laneSize)
		default:
			text = s.appendFloat(text, arg.float(i))
		}
	}
	return text
}

const noZeros = -1

// finish gives the field from start on its case and its width. Zeros, if it may have any, go at zerosAt.
func (s *specifier) finish(text []byte, start, zerosAt int) []byte {
	if s.caps {
		copy(text[start:], bytes.ToUpper(text[start:]))
	}
	switch gap := s.width - (len(text) - start); {
	case s.left:
		return fill(text, len(text), ' ', gap)
	case s.zeros && zerosAt != noZeros:
		return fill(text, zerosAt, '0', gap)
	default:
		return fill(text, start, ' ', gap)
	}
}

// fill inserts a character so many times, if that is positive.
func fill(text []byte, at int, character byte, count int) []byte {
	if count <= 0 {
		return text
	}
	text = slices.Grow(text, count)[:len(text)+count]
	copy(text[at+count:], text[at:])
	for i := range count {
		text[at+i] = character
	}
	return text
}

func (s *specifier) appendSign(text []byte, negative bool) []byte {
	switch {
	case negative:
		return append(text, '-')
	case s.plus:
		return append(text, '+')
	case s.space:
		return append(text, ' ')
	}
	return text
}

func (s *specifier) appendInteger(text []byte, bits uint64, size int) []byte {
	start, base, unused := len(text), 10, 64-8*min(size, s.integerSize)
	signed, bits := int64(bits<<unused)>>unused, bits<<unused>>unused
	switch s.conversion {
	case 'd', 'i':
		if text = s.appendSign(text, signed < 0); signed < 0 {
			bits = uint64(-signed)
		}
	case 'o':
		base = 8
	case 'x':
		if base = 16; s.alternate && bits != 0 {
			text = append(text, "0x"...)
		}
	}
	digits := len(text)
	if bits != 0 || s.precision != 0 {
		text = strconv.AppendUint(text, bits, base)
	}
	text = fill(text, digits, '0', s.precision-(len(text)-digits))
	if base == 8 && s.alternate && !bytes.HasPrefix(text[digits:], []byte("0")) {
		text = fill(text, digits, '0', 1)
	}
	if s.precision >= 0 {
		digits = noZeros
	}
	return s.finish(text, start, digits)
}

func (s *specifier) appendFloat(text []byte, x float64) []byte {
	start := len(text)
	text, x = s.appendSign(text, math.Signbit(x) && !math.IsNaN(x)), math.Abs(x)
	switch {
	case math.IsNaN(x):
		return s.finish(append(text, "nan"...), start, noZeros)
	case math.IsInf(x, 0):
		return s.finish(append(text, "inf"...), start, noZeros)
	}
	digits, exponentMark := len(text), byte('e')
	switch s.conversion {
	case 'a':
		text, digits, exponentMark = appendHexadecimal(text, x, s.precision), digits+len("0x"), 'p'
	case 'g':
		text = appendGeneral(text, x, max(s.decimalPrecision(), 1), s.alternate)
	default:
		text = strconv.AppendFloat(text, x, s.conversion, s.decimalPrecision(), 64)
	}
	if s.alternate && bytes.IndexByte(text[digits:], '.') < 0 {
		text = fill(text, significandEnd(text, digits, exponentMark), '.', 1)
	}
	return s.finish(text, start, digits)
}

func (s *specifier) decimalPrecision() int {
	if s.precision < 0 {
		return 6
	}
	return s.precision
}

// significandEnd returns where the exponent of the number from start on begins, or else the end of the text.
func significandEnd(text []byte, start int, exponentMark byte) int {
	significand, _, _ := bytes.Cut(text[start:], []byte{exponentMark})
	return start + len(significand)
}

// appendGeneral is C's %g, which differs from Go's.
func appendGeneral(text []byte, x float64, digits int, keepZeros bool) []byte {
	start := len(text)
	text = strconv.AppendFloat(text, x, 'e', digits-1, 64)
	end := significandEnd(text, start, 'e')
	if power, _ := strconv.Atoi(string(text[end+1:])); power >= -4 && power < digits {
		text = strconv.AppendFloat(text[:start], x, 'f', digits-1-power, 64)
		end = len(text)
	}
	if significand := text[start:end]; !keepZeros && bytes.IndexByte(significand, '.') >= 0 {
		kept := bytes.TrimSuffix(bytes.TrimRight(significand, "0"), []byte("."))
		text = slices.Delete(text, start+len(kept), end)
	}
	return text
}

// appendHexadecimal is C's %a. Go pads the exponent to two digits.
func appendHexadecimal(text []byte, x float64, precision int) []byte {
	start := len(text)
	text = strconv.AppendFloat(text, x, 'x', precision, 64)
	if first := significandEnd(text, start, 'p') + len("p+"); text[first] == '0' {
		return slices.Delete(text, first, first+1)
	}
	return text
}
