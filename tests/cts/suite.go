package main

import (
	_ "embed"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

//go:embed suites.txt
var suiteTable string

// A suite is one of the CTS's programs with its arguments.
type suite struct {
	name, program           string
	arguments, reductions   []string
	cpuOnly, alone, offline bool
	only                    *regexp.Regexp
}

func readSuites(table string) (suites []*suite) {
	for line := range strings.Lines(table) {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		columns := append(strings.SplitN(line, "|", 5), "", "", "")
		s := &suite{
			name: strings.TrimSpace(columns[0]), program: strings.TrimSpace(columns[1]),
			arguments: strings.Fields(columns[2]), reductions: strings.Fields(columns[3]), only: regexp.MustCompile(""),
		}
		for option := range strings.FieldsSeq(columns[4]) {
			s.cpuOnly, s.alone, s.offline = s.cpuOnly || option == "cpu", s.alone || option == "alone", s.offline || option == "offline"
			if pattern, ok := strings.CutPrefix(option, "only="); ok {
				s.only = regexp.MustCompile(pattern)
			}
		}
		suites = append(suites, s)
	}
	return suites
}

// listTests asks the suite's program, under root, for the names of its tests.
func (s *suite) listTests(root string) (tests []string, err error) {
	out, err := exec.Command(filepath.Join(root, s.program), "--list").Output()
	for line := range strings.Lines(string(out)) {
		if name := strings.TrimSpace(line); line[0] == '\t' && s.only.MatchString(name) {
			tests = append(tests, name)
		}
	}
	if err == nil && len(tests) == 0 {
		err = fmt.Errorf("%s lists no test", s.program)
	}
	return tests, err
}
