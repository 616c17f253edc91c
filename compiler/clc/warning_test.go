package clc_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"gocl/compiler/clc"
)

// warningsIn returns the sorted names of the warnings in a log.
func warningsIn(log string) (names []string) {
	for _, match := range regexp.MustCompile(`(?m)-W([#\w-]+)\]$`).FindAllStringSubmatch(log, -1) {
		names = append(names, match[1])
	}
	slices.Sort(names)
	return names
}

// wanted returns the warnings that an example of warned.txt draws.
func (e example) wanted(withAll bool) (names []string) {
	for name := range strings.FieldsSeq(e.message) {
		if name, isOff := strings.CutPrefix(name, "+"); withAll || !isOff {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func TestWarnings(t *testing.T) {
	for _, e := range examples(t, "warned.txt") {
		for _, options := range [][]string{nil, {"all"}} {
			config := configFor(e.version)
			config.Warnings = options
			if result, err := clc.Compile("test.cl", []byte(e.source), config); err != nil || !slices.Equal(warningsIn(result.Log), e.wanted(options != nil)) {
				t.Errorf("%s\nwith %v, want %q, got:\n%s", e.source, options, e.message, result.Log)
			}
		}
	}
}

func TestClangWarnsAlike(t *testing.T) {
	for _, options := range [][]string{nil, {"-Wall"}} {
		askClangOfExamples(t, examples(t, "warned.txt"), func(e example, log string) {
			if !slices.Equal(warningsIn(log), e.wanted(options != nil)) {
				t.Errorf("with %v, clang differs on\n%s\n%s", options, e.source, log)
			}
		}, options...)
	}
}

func TestWarningOptions(t *testing.T) {
	const source = "kernel void k(int n) { int unused; n == 1; if (get_local_id(0)) barrier(1); }"
	for _, c := range []struct {
		options         string
		areErrors       bool
		warned, refused string
	}{
		{"", false, "divergent-barrier unused-comparison", ""},
		{"", true, "divergent-barrier", "unused-comparison"},
		{"no-unused no-such-warning", true, "divergent-barrier", ""},
		{"all no-error=unused-value", true, "divergent-barrier unused-comparison", "unused-variable"},
		{"no-everything error=divergent-barrier unused-variable", false, "unused-variable", "divergent-barrier"},
	} {
		result, err := clc.Compile("test.cl", []byte(source), clc.Config{Warnings: strings.Fields(c.options), WarningsAreErrors: c.areErrors})
		with := func(severity string) string {
			lines := regexp.MustCompile(".*: "+severity+": .*").FindAllString(result.Log, -1)
			return strings.Join(warningsIn(strings.Join(lines, "\n")), " ")
		}
		if with("warning") != c.warned || with("error") != c.refused || (err != nil) != (c.refused != "") {
			t.Errorf("%+v: got %v\n%s", c, err, result.Log)
		}
	}
}

func TestDiagnosticPragmasCrossIncludes(t *testing.T) {
	config := clc.Config{WarningsAreErrors: true, Headers: map[string][]byte{
		"quiet.h":  []byte("#pragma clang diagnostic ignored \"-Wunused-value\"\n"),
		"system.h": []byte("#pragma GCC system_header\nint g() {}\n"),
		"late.h":   []byte("void h(int n) { n + 1; }\n"),
	}}
	compile(t, "#include \"system.h\"\n#include \"quiet.h\"\nvoid f(int n) { n + 1; }\n#include \"late.h\"\n", config)
}
