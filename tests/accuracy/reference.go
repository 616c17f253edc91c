// Package accuracy tests the maths built-ins on every device, against the C
// library's long double functions. Their 64 digits judge a double to a small
// fraction of an ulp.
package accuracy

// #cgo LDFLAGS: -lm
// #include <stdlib.h>
// #include "reference.h"
import "C"

import "unsafe"

// Reference is the exact value of a function of up to two arguments, for one format.
type Reference struct {
	function C.int
	format   C.struct_format
}

// Find returns the named function of reference.c, for a format with so many
// binary digits and that exponent bias.
func Find(name string, digits, bias int) (_ Reference, found bool) {
	text := C.CString(name)
	defer C.free(unsafe.Pointer(text))
	function := C.find_function(text)
	return Reference{function, C.struct_format{C.int(digits), C.int(bias)}}, function >= 0
}

// Judge returns the function's value, and the error of got in ulps. That is
// infinite for a wrong sign, and for a missed zero, infinity or NaN.
func (r Reference) Judge(x, y, got float64) (want, ulps float64) {
	verdict := C.judge(r.function, r.format, C.double(x), C.double(y), C.double(got))
	return float64(verdict.want), float64(verdict.ulps)
}
