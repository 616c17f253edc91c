package cl

import (
	"errors"
	"fmt"

	"gocl/hw"
)

//go:generate go run ./internal/constgen

// Code is an OpenCL error code. errors.Is matches it against this package's errors.
type Code int32

// Error returns the code's name in the specification.
func (c Code) Error() string { return codeName(c) }

// Error is a failed call: its code, and which argument broke which rule.
type Error struct {
	Code   Code
	Reason error
}

func (e *Error) Error() string { return e.Code.Error() + ": " + e.Reason.Error() }

// Unwrap returns the code and the reason.
func (e *Error) Unwrap() []error { return []error{e.Code, e.Reason} }

// Errorf returns an Error, with its reason formatted as by fmt.Errorf.
func Errorf(code Code, format string, args ...any) error {
	return &Error{code, fmt.Errorf(format, args...)}
}

// CodeOf returns the code that a C program gets for an error.
func CodeOf(err error) Code {
	if err == nil {
		return Success
	}
	if code, ok := errors.AsType[Code](err); ok {
		return code
	}
	return OutOfResources
}

// Absent is the answer to a call that needs an optional feature which gocl lacks.
func Absent(feature string) error {
	return Errorf(InvalidOperation, "no device supports %s", feature)
}

// deviceError gives a driver's error its code. It leaves nil and this package's errors alone.
func deviceError(err error) error {
	if _, ours := err.(*Error); ours || err == nil { //nolint:errorlint // only the outermost error counts
		return err
	}
	if errors.Is(err, hw.ErrOutOfMemory) {
		return &Error{MemObjectAllocationFailure, err}
	}
	return &Error{OutOfResources, err}
}

func unknownQuery(object string, param uint32) error {
	return Errorf(InvalidValue, "param_name %#x is not a query of %s", param, object)
}

// firstError returns the first of the results of some checks that is an error.
func firstError(errs ...error) error {
	for _, err := range errs {
		if err != nil {
			return err
		}
	}
	return nil
}
