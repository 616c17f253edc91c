// Package clc compiles OpenCL C to the compiler's IR.
//
// The stages are packages that know only each other's results: preprocess gives
// tokens, parse gives syntax, check gives a typed tree, and lower gives IR. The
// first three work a declaration at a time, so that only the tree is ever whole.
package clc

import (
	"cmp"
	"errors"
	"fmt"
	"hash/fnv"

	"gocl/compiler/builtins"
	"gocl/compiler/clc/check"
	"gocl/compiler/clc/lower"
	"gocl/compiler/clc/parse"
	"gocl/compiler/clc/preprocess"
	"gocl/compiler/clc/source"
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
	// UsesClock says that __DATE__ or __TIME__ was expanded.
	UsesClock bool
}

// File is a path on which a compilation depends.
type File = preprocess.File

// Compile compiles one translation unit. Name stands for the source in the log
// and in __FILE__. The result's Log is set even with an error.
func Compile(name string, text []byte, config Config) (result Result, err error) {
	config.Version, config.DeviceVersion = cmp.Or(config.Version, 120), cmp.Or(config.DeviceVersion, 300)
	log := &source.Log{NoWarnings: config.NoWarnings, WarningsAreErrors: config.WarningsAreErrors}
	for _, option := range config.Warnings {
		log.SetOption(option)
	}
	language := config.language()
	language.UnitID = func() uint64 { return config.unitID(name, text) }
	checker := check.New(log, language)
	ok := log.Run(func() {
		tokens := config.preprocessor(name, text, log)
		parser := parse.New(log, parse.Config{Next: tokens.Next, IsType: checker.IsType, HasExtension: config.supports})
		for decl := parser.Next(); decl != nil; decl = parser.Next() {
			checker.Declare(decl)
		}
		checker.Finish(config.WholeProgram)
		result.Files, result.UsesClock = tokens.Files(), tokens.UsesClock()
	})
	if result.Log = log.String(); !ok {
		return result, ErrFailed
	}
	result.Module = lower.Unit(&checker.Unit, &log.Files, lower.Config{Maths: config.Maths() | ir.Contract, WholeProgram: config.WholeProgram, Detail: config.detail()})
	return result, nil
}

func (c *Config) preprocessor(name string, text []byte, log *source.Log) *preprocess.Preprocessor {
	p := preprocess.New(name, text, log, preprocess.Config{
		IncludeDirs: c.IncludeDirs, Headers: c.Headers, Predefined: c.predefined, Has: c.hasCapability,
	})
	for _, m := range c.Macros {
		if m.Undefine {
			p.Undefine(m.Text)
		} else {
			p.Define(m.Text)
		}
	}
	return p
}

// unitID tells a translation unit from the others that it may be linked with.
func (c *Config) unitID(name string, text []byte) uint64 {
	hash := fnv.New64a()
	fmt.Fprintf(hash, "%q %v %q %s %s", name, c.Macros, c.IncludeDirs, c.Headers, text)
	return hash.Sum64()
}

func (c *Config) language() check.Config {
	has := func(feature string) bool {
		return c.Version == 200 || c.Version > 200 && c.supports(feature)
	}
	return check.Config{
		Language: builtins.Language{
			Version: c.Version, Library: c.Library,
			Double: c.supports("cl_khr_fp64"), Half: c.supports("cl_khr_fp16"),
		},
		Generic:         has("__opencl_c_generic_address_space"),
		GlobalVariables: has("__opencl_c_program_scope_global_variables"),
		Pipes:           c.Version >= 200 && c.supports("__opencl_c_pipes"),
		Enqueue:         c.Version >= 200 && c.supports("__opencl_c_device_enqueue"),
		Debug:           c.Debug,
		SingleConstants: c.SinglePrecisionConstants,
		UniformGroups:   c.UniformGroups,
		ISA:             c.isa(),
	}
}

// Maths returns the flags that the options give to floating-point operations.
func (c *Config) Maths() (flags ir.Flags) {
	if !c.CorrectlyRounded {
		flags |= ir.Relaxed
	}
	if c.FiniteMath || c.FastRelaxedMath {
		flags |= ir.Finite
	}
	if c.UnsafeMath || c.FastRelaxedMath {
		flags |= ir.Unsafe | ir.NoSignedZeros
	}
	if c.NoSignedZeros {
		flags |= ir.NoSignedZeros
	}
	return flags
}
