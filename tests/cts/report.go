package main

import (
	"embed"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
)

//go:embed baselines
var baselines embed.FS

// A baseline has a line for each test: its name, its verdict, and then the
// arguments that reduced it, if any. Lines that start with # are comments.
type baseline map[string]result

func parseBaseline(text string) baseline {
	b := baseline{}
	for line := range strings.Lines(text) {
		if words := strings.Fields(line); len(words) >= 2 && words[0] != "#" {
			b[words[0]] = result{Test: words[0], Verdict: words[1], Mode: strings.Join(words[2:], " ")}
		}
	}
	return b
}

func (b baseline) format(family, revision string) []byte {
	text := fmt.Appendf(nil, "# %s, OpenCL-CTS revision %s\n", family, revision)
	for _, test := range slices.Sorted(maps.Keys(b)) {
		text = fmt.Appendln(text, strings.TrimSpace(test+" "+b[test].Verdict+" "+b[test].Mode))
	}
	return text
}

// regressed reports whether a result is worse than the baseline's. A pass that became a skip is.
func (b baseline) regressed(r result) bool {
	old := b[r.Test].Verdict
	return old == pass && r.Verdict != pass || old == skip && r.Verdict == fail
}

// report prints a table of the tests by suite, then each failure and regression.
// It returns whether all were run and none of those was found.
func report(out io.Writer, tests []string, s *store, b baseline) bool {
	const total = "total"
	var suites, problems []string
	counts := map[string]map[string]int{total: {}}
	for _, test := range tests {
		r := s.latest[test]
		r.Test = test
		if counts[r.suite()] == nil {
			suites, counts[r.suite()] = append(suites, r.suite()), map[string]int{}
		}
		counts[r.suite()][r.Verdict]++
		counts[total][r.Verdict]++
		switch {
		case r.Verdict != "" && b.regressed(r):
			problems = append(problems, fmt.Sprintf("REGRESSED from %s to %s: %s", b[test].Verdict, r.Verdict, s.logPath(test)))
		case r.Verdict == fail:
			problems = append(problems, "failed: "+s.logPath(test))
		}
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "suite\tpass\tfail\tskip\tnot run")
	for _, name := range append(suites, total) {
		c := counts[name]
		fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%d\n", name, c[pass], c[fail], c[skip], c[""])
	}
	table.Flush()
	for _, problem := range problems {
		fmt.Fprintln(out, problem)
	}
	return len(problems) == 0 && counts[total][""] == 0
}
