package compiler

import (
	"fmt"
	"strings"

	"gocl/compiler/clc"
)

// Step is the call that options are given to.
type Step uint8

// The steps. Build takes the options of the other two, but for those of libraries.
const (
	CompileStep Step = 1 << iota
	LinkStep
	BuildStep

	compiling = CompileStep | BuildStep
	anyStep   = CompileStep | LinkStep | BuildStep
)

var sourceVersions = [...]clc.Version{100, 110, 120, 200, 300, 310}

// Options is a parsed option string.
type Options struct {
	text string
	// source lacks what depends on the target or the input.
	source                     clc.Config
	library, enableLinkOptions bool
	kernelArgInfo              bool
}

// KernelArgInfo reports whether the options ask for the names and types of kernels' arguments.
func (o Options) KernelArgInfo() bool { return o.kernelArgInfo }

// ParseOptions reads the options of a step. An error names the option at fault.
func ParseOptions(text string, step Step) (Options, error) {
	words, err := splitWords(text)
	if err != nil {
		return Options{}, err
	}
	o := Options{text: text}
	for len(words) > 0 {
		word := words[0]
		words = words[1:]
		if word == "-D" || word == "-U" || word == "-I" {
			if len(words) == 0 {
				return Options{}, fmt.Errorf("option %s needs a value", word)
			}
			word, words = word+words[0], words[1:]
		}
		steps, err := o.set(word)
		if err != nil {
			return Options{}, err
		}
		if steps&step == 0 {
			return Options{}, fmt.Errorf("option %q does not apply to %s", word, step)
		}
	}
	if o.enableLinkOptions && !o.library {
		return Options{}, fmt.Errorf("option -enable-link-options needs -create-library")
	}
	return o, nil
}

func (s Step) String() string {
	switch s {
	case CompileStep:
		return "compiling"
	case LinkStep:
		return "linking"
	}
	return "building"
}

// set records one option and returns the steps that take it.
func (o *Options) set(word string) (Step, error) {
	c := &o.source
	switch prefix := word[:min(2, len(word))]; prefix {
	case "-D", "-U":
		if !startsIdentifier(word[2:]) {
			return 0, fmt.Errorf("option %q does not name a macro", word)
		}
		c.Macros = append(c.Macros, clc.Macro{Text: word[2:], Undefine: prefix == "-U"})
		return compiling, nil
	case "-I":
		c.IncludeDirs = append(c.IncludeDirs, word[2:])
		return compiling, nil
	}
	if name, ok := strings.CutPrefix(word, "-cl-std="); ok {
		return compiling, o.setVersion(name)
	}
	if flag, steps := o.flag(word); steps != 0 {
		if flag != nil {
			*flag = true
		}
		return steps, nil
	}
	return 0, fmt.Errorf("unknown option %q", word)
}

// flag finds an option that has no value. Those that only permit something
// that gocl never does, or ask for what it always does, have no field.
func (o *Options) flag(word string) (field *bool, steps Step) {
	switch c := &o.source; word {
	case "-cl-single-precision-constant":
		return &c.SinglePrecisionConstants, compiling
	case "-cl-fp32-correctly-rounded-divide-sqrt":
		return &c.CorrectlyRounded, compiling
	case "-cl-uniform-work-group-size":
		return &c.UniformGroups, compiling
	case "-cl-no-signed-zeros":
		return &c.NoSignedZeros, anyStep
	case "-cl-unsafe-math-optimizations":
		return &c.UnsafeMath, anyStep
	case "-cl-finite-math-only":
		return &c.FiniteMath, anyStep
	case "-cl-fast-relaxed-math":
		return &c.FastRelaxedMath, anyStep
	case "-w":
		return &c.NoWarnings, anyStep
	case "-Werror":
		return &c.WarningsAreErrors, anyStep
	case "-cl-kernel-arg-info":
		return &o.kernelArgInfo, anyStep
	case "-create-library":
		return &o.library, LinkStep
	case "-enable-link-options":
		return &o.enableLinkOptions, LinkStep
	case "-cl-denorms-are-zero", "-cl-no-subgroup-ifp", "-cl-mad-enable", "-cl-strict-aliasing",
		"-cl-opt-disable", "-g":
		return nil, anyStep
	}
	return nil, 0
}

func (o *Options) setVersion(name string) error {
	for _, v := range sourceVersions {
		if strings.EqualFold(name, fmt.Sprintf("CL%d.%d", v/100, v/10%10)) {
			o.source.Version = v
			return nil
		}
	}
	return fmt.Errorf("option -cl-std: %q is no version of OpenCL C from CL1.0 to CL3.1", name)
}

func startsIdentifier(s string) bool {
	return s != "" && (s[0] == '_' || s[0] == '$' || s[0] >= 0x80 || s[0]|0x20 >= 'a' && s[0]|0x20 <= 'z')
}
