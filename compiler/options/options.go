// Package options reads build options, and says which language programs may use on a target.
package options

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gocl/compiler/clc"
)

// Step is the call that options are given to.
type Step uint8

// The steps. Build takes the options of the other two, but for those of libraries.
const (
	Compile Step = 1 << iota
	Link
	Build

	compiling = Compile | Build
	anyStep   = Compile | Link | Build
)

var sourceVersions = [...]clc.Version{100, 110, 120, 200, 300, 310}

// Options is a parsed option string.
type Options struct {
	Text string
	// Source lacks what depends on the target or the input.
	Source                     clc.Config
	Library, EnableLinkOptions bool
	// KernelArgInfo asks for the names and types of kernels' arguments.
	KernelArgInfo bool
}

// Parse reads the options of a step. An error names the option at fault.
func Parse(text string, step Step) (Options, error) {
	words, err := splitWords(text)
	if err != nil {
		return Options{}, err
	}
	o := Options{Text: text}
	for len(words) > 0 {
		word := words[0]
		words = words[1:]
		switch isJoined := word == "-D" || word == "-U" || word == "-I"; {
		case !isJoined && !slices.Contains(hintsWithValue, word):
		case len(words) == 0:
			return Options{}, fmt.Errorf("option %s needs a value", word)
		case isJoined:
			word, words = word+words[0], words[1:]
		default:
			words = words[1:]
		}
		steps, err := o.set(word)
		if err != nil {
			return Options{}, err
		}
		if steps&step == 0 {
			return Options{}, fmt.Errorf("option %q does not apply to %s", word, step)
		}
	}
	if o.EnableLinkOptions && !o.Library {
		return Options{}, fmt.Errorf("option -enable-link-options needs -create-library")
	}
	return o, nil
}

// Known keeps the flags that gocl has among another compiler's options.
func Known(text string) (o Options) {
	for word := range strings.FieldsSeq(text) {
		if field, steps := o.flag(word); field != nil && steps&Build != 0 {
			*field, o.Text = true, o.Text+" "+word
		}
	}
	return o
}

func (s Step) String() string {
	switch s {
	case Compile:
		return "compiling"
	case Link:
		return "linking"
	}
	return "building"
}

// set records one option and returns the steps that take it.
func (o *Options) set(word string) (Step, error) {
	c := &o.Source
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
	case "-W":
		// As in clang, an unknown name is no error. A comma passes options on to another tool.
		if word == "-Werror" || word == "-Wno-error" {
			c.WarningsAreErrors = word == "-Werror"
			return anyStep, nil
		} else if !strings.Contains(word, ",") {
			c.Warnings = append(c.Warnings, cmp.Or(word[2:], "extra"))
			return anyStep, nil
		}
	}
	if option, name, ok := strings.Cut(word, "="); ok && (option == "-cl-std" || option == "-cl-nv-cstd") {
		return compiling, o.setVersion(name)
	}
	if flag, steps := o.flag(word); steps != 0 {
		if flag != nil {
			*flag = true
		}
		return steps, nil
	}
	if isHint(word) {
		return anyStep, nil
	}
	return 0, fmt.Errorf("unknown option %q", word)
}

// flag finds an option that has no value. Those that only permit something
// that gocl never does, or ask for what it always does, have no field.
func (o *Options) flag(word string) (field *bool, steps Step) {
	switch c := &o.Source; word {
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
	case "-g":
		return &c.Debug, anyStep
	case "-w":
		return &c.NoWarnings, anyStep
	case "-cl-kernel-arg-info":
		return &o.KernelArgInfo, anyStep
	case "-create-library":
		return &o.Library, Link
	case "-enable-link-options":
		return &o.EnableLinkOptions, Link
	case "-cl-opt-disable":
		return &c.OptDisable, anyStep
	case "-cl-denorms-are-zero", "-cl-no-subgroup-ifp", "-cl-mad-enable", "-cl-strict-aliasing":
		return nil, anyStep
	}
	return nil, 0
}

func (o *Options) setVersion(name string) error {
	for _, v := range sourceVersions {
		if strings.EqualFold(name, fmt.Sprintf("CL%d.%d", v/100, v/10%10)) {
			o.Source.Version = v
			return nil
		}
	}
	return fmt.Errorf("option -cl-std: %q is no version of OpenCL C from CL1.0 to CL3.1", name)
}

func startsIdentifier(s string) bool {
	return s != "" && (s[0] == '_' || s[0] == '$' || s[0] >= 0x80 || s[0]|0x20 >= 'a' && s[0]|0x20 <= 'z')
}
