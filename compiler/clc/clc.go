// Package clc compiles OpenCL C to the compiler's IR.
package clc

import (
	"crypto/sha256"
	"errors"

	"gocl/compiler/ir"
)

// ErrFailed says that the source has errors, which the log describes.
var ErrFailed = errors.New("the OpenCL C source has errors")

// Result is what a compilation gives.
type Result struct {
	// Module is nil if the compilation failed.
	Module *ir.Module
	// Log holds the warnings and errors.
	Log string
	// Files lists each path that an #include or __has_include tried, once, in order.
	Files []File
}

// File is a path on which a compilation depends.
type File struct {
	Path  string
	Found bool
	// Sum is the digest of the bytes that were read.
	Sum [sha256.Size]byte
}

// Compile compiles one translation unit. Name stands for the source in the log
// and in __FILE__. The result's Log and Files are set even with an error.
func Compile(name string, source []byte, config Config) (Result, error) {
	return Result{Log: name + ": error: the front end is incomplete\n"}, ErrFailed
}
