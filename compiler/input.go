package compiler

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"gocl/compiler/clc"
	"gocl/compiler/ir"
	"gocl/compiler/options"
	"gocl/internal/settings"
	"gocl/target"
)

// Input is what a program is made from: a Source or an IL.
type Input interface {
	// contents returns all that tells the input from others.
	contents() [][]byte
	translate(Kind, options.Options, *target.Target) (unit, error)
}

// unit is a translated Input.
type unit struct {
	module *ir.Module
	log    string
	// repeatable says that the same input, options and files give the same unit.
	repeatable bool
	files      []clc.File
}

// UnnamedSource is the file name of a Source that has none.
const UnnamedSource = "program.cl"

// Source is OpenCL C.
type Source struct {
	// Name stands for the text in the log; it may be empty.
	Name string
	Text []byte
	// Headers holds clCompileProgram's embedded headers.
	Headers map[string][]byte
}

func (s Source) contents() [][]byte {
	parts := [][]byte{[]byte("OpenCL C"), []byte(s.Name), s.Text}
	for _, name := range slices.Sorted(maps.Keys(s.Headers)) {
		parts = append(parts, []byte(name), s.Headers[name])
	}
	return parts
}

func (s Source) translate(kind Kind, o options.Options, t *target.Target) (unit, error) {
	config := o.Source
	config.DeviceVersion, config.Extensions = options.DeviceVersion, options.LanguageOf(t).Macros()
	config.Target, config.Headers, config.WholeProgram = t, s.Headers, kind == Executable
	result, err := compileSource(cmp.Or(s.Name, UnnamedSource), s.Text, config)
	return unit{module: result.Module, log: result.Log, files: result.Files, repeatable: !result.UsesClock}, err
}

// compileSource runs the front end, and gives its log as the error.
func compileSource(name string, text []byte, config clc.Config) (clc.Result, error) {
	result, err := clc.Compile(name, text, config)
	if err != nil {
		return result, errors.New(cmp.Or(result.Log, err.Error()))
	}
	if verifying() {
		if err := result.Module.Verify(); err != nil {
			return result, fmt.Errorf("the front end's IR for %s is invalid: %w", name, err)
		}
	}
	return result, nil
}

func verifying() bool { return settings.Verify.Value() == "1" }
