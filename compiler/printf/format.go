package printf

import (
	"encoding/binary"
	"math"
	"strconv"
	"strings"

	"gocl/compiler/ir"
)

// maxField bounds a width or precision, and so the text that a record can ask for.
const maxField = 1 << 16

// specifier is %[flags][width][.precision][vector][length]conversion.
type specifier struct {
	flags            string
	width, precision int // precision is negative if absent
	lanes            int // zero without a vector specifier
	length           string
	conversion       byte
}

// format appends one call's text. A specifier that is malformed or has no
// argument is printed as it stands.
func format(text []byte, pattern string, args []item) []byte {
	for {
		literal, rest, found := strings.Cut(pattern, "%")
		text = append(text, literal...)
		if !found {
			return text
		}
		var s specifier
		pattern, args = s.parse(rest, args)
		switch {
		case s.conversion == '%':
			text = append(text, '%')
		case strings.IndexByte("diouxXcspfFeEgGaA", s.conversion) < 0 || len(args) == 0:
			text = append(append(text, '%'), rest[:len(rest)-len(pattern)]...)
		default:
			text, args = s.appendItem(text, args[0]), args[1:]
		}
	}
}

// parse reads what follows a percent sign. A star takes an argument.
func (s *specifier) parse(text string, args []item) (string, []item) {
	span := func(set string) string {
		end := 0
		for end < len(text) && strings.IndexByte(set, text[end]) >= 0 {
			end++
		}
		taken := text[:end]
		text = text[end:]
		return taken
	}
	number := func() int {
		if len(args) > 0 && span("*") != "" {
			n := int32(args[0].lane(0))
			args = args[1:]
			return max(-maxField, min(int(n), maxField))
		}
		n := 0
		for _, digit := range span("0123456789") {
			n = min(10*n+int(digit-'0'), maxField)
		}
		return n
	}
	s.flags, s.precision = span("-+ #0"), -1
	if s.width = number(); s.width < 0 {
		s.flags, s.width = s.flags+"-", -s.width
	}
	if span(".") != "" {
		s.precision = number()
	}
	if span("v") != "" {
		s.lanes = number()
	}
	s.length = span("hlzjt")
	if text != "" {
		s.conversion, text = text[0], text[1:]
	}
	return text, args
}

func (s *specifier) has(flag byte) bool { return strings.IndexByte(s.flags, flag) >= 0 }

func (it item) lanes() int { return len(it.payload) / max(it.laneSize, 1) }

// lane returns a lane's bits, or zero if there is no such lane.
func (it item) lane(i int) uint64 {
	var bits [8]byte
	if i < it.lanes() {
		copy(bits[:], it.payload[i*it.laneSize:][:it.laneSize])
	}
	return binary.LittleEndian.Uint64(bits[:])
}

func (it item) float(i int) float64 {
	switch it.laneSize {
	case 2:
		return ir.HalfToFloat(uint16(it.lane(i)))
	case 4:
		return float64(math.Float32frombits(uint32(it.lane(i))))
	}
	return math.Float64frombits(it.lane(i))
}

func (s *specifier) appendItem(text []byte, arg item) []byte {
	switch s.conversion {
	case 's':
		body := "(null)"
		if arg.class == String {
			body = string(arg.payload)
		}
		if s.precision >= 0 {
			body = body[:min(s.precision, len(body))]
		}
		return s.pad(text, "", body, false)
	case 'c':
		return s.pad(text, "", string([]byte{byte(arg.lane(0))}), false)
	case 'p':
		return s.pad(text, "0x", strconv.FormatUint(arg.lane(0), 16), true)
	}
	for i := range max(1, min(s.lanes, arg.lanes())) {
		if i > 0 {
			text = append(text, ',')
		}
		if strings.IndexByte("diouxX", s.conversion) >= 0 {
			text = s.appendInteger(text, arg.lane(i), arg.laneSize)
		} else {
			text = s.appendFloat(text, arg.float(i))
		}
	}
	return text
}

// pad appends a field, filled to the width with spaces or, if allowed, with
// zeros after the prefix.
func (s *specifier) pad(text []byte, prefix, body string, allowZeros bool) []byte {
	gap := max(0, s.width-len(prefix)-len(body))
	if strings.IndexByte("XFEGA", s.conversion) >= 0 {
		prefix, body = strings.ToUpper(prefix), strings.ToUpper(body)
	}
	switch {
	case gap == 0:
	case s.has('-'):
		body += strings.Repeat(" ", gap)
	case s.has('0') && allowZeros:
		prefix += strings.Repeat("0", gap)
	default:
		prefix = strings.Repeat(" ", gap) + prefix
	}
	return append(append(text, prefix...), body...)
}

func (s *specifier) sign(negative bool) string {
	switch {
	case negative:
		return "-"
	case s.has('+'):
		return "+"
	case s.has(' '):
		return " "
	}
	return ""
}

func (s *specifier) appendInteger(text []byte, bits uint64, size int) []byte {
	switch s.length {
	case "hh":
		size = min(size, 1)
	case "h":
		size = min(size, 2)
	case "", "hl":
		size = min(size, 4)
	}
	unused := 64 - 8*min(size, 8)
	signed, bits := int64(bits<<unused)>>unused, bits<<unused>>unused
	prefix, base := "", 10
	switch s.conversion {
	case 'd', 'i':
		if prefix = s.sign(signed < 0); signed < 0 {
			bits = uint64(-signed)
		}
	case 'o':
		base = 8
	case 'x', 'X':
		if base = 16; s.has('#') && bits != 0 {
			prefix = "0x"
		}
	}
	digits := strconv.FormatUint(bits, base)
	if bits == 0 && s.precision == 0 {
		digits = ""
	}
	digits = strings.Repeat("0", max(0, s.precision-len(digits))) + digits
	if base == 8 && s.has('#') && !strings.HasPrefix(digits, "0") {
		digits = "0" + digits
	}
	return s.pad(text, prefix, digits, s.precision < 0)
}

func (s *specifier) appendFloat(text []byte, x float64) []byte {
	prefix := s.sign(math.Signbit(x))
	x = math.Abs(x)
	switch {
	case math.IsNaN(x):
		return s.pad(text, s.sign(false), "nan", false)
	case math.IsInf(x, 0):
		return s.pad(text, prefix, "inf", false)
	}
	var significand, exponent string
	switch style := s.conversion | 0x20; style {
	case 'a':
		prefix += "0x"
		significand, exponent = hexadecimal(x, s.precision)
	case 'g':
		significand, exponent = general(x, max(s.decimalPrecision(), 1), s.has('#'))
	default:
		significand, exponent = decimal(x, style, s.decimalPrecision())
	}
	if s.has('#') && !strings.Contains(significand, ".") {
		significand += "."
	}
	return s.pad(text, prefix, significand+exponent, true)
}

func (s *specifier) decimalPrecision() int {
	if s.precision < 0 {
		return 6
	}
	return s.precision
}

func decimal(x float64, style byte, precision int) (significand, exponent string) {
	text := strconv.FormatFloat(x, style, precision, 64)
	significand, _, _ = strings.Cut(text, "e")
	return significand, text[len(significand):]
}

// general is C's %g, which differs from Go's.
func general(x float64, digits int, keepZeros bool) (significand, exponent string) {
	significand, exponent = decimal(x, 'e', digits-1)
	if power, _ := strconv.Atoi(exponent[1:]); power >= -4 && power < digits {
		significand, exponent = decimal(x, 'f', digits-1-power)
	}
	if !keepZeros && strings.Contains(significand, ".") {
		significand = strings.TrimSuffix(strings.TrimRight(significand, "0"), ".")
	}
	return significand, exponent
}

// hexadecimal is C's %a, less the "0x". Go pads the exponent to two digits.
func hexadecimal(x float64, precision int) (significand, exponent string) {
	significand, exponent, _ = strings.Cut(strconv.FormatFloat(x, 'x', precision, 64)[2:], "p")
	if exponent[1] == '0' {
		exponent = exponent[:1] + exponent[2:]
	}
	return significand, "p" + exponent
}
