package main

import (
	"bytes"
	"slices"
	"strings"
	"time"
)

// maxLog bounds what is kept of a test's output.
const maxLog = 1 << 20

// A transcript follows the output of a CTS program that runs some tests, and
// reports each as it ends. The program's own results file would not survive a crash.
type transcript struct {
	// waiting holds the tests that have not begun.
	waiting []string
	report  func(test, verdict, note string, took time.Duration, log []byte)
	// began is called when a test begins.
	began func()

	current, verdict, note string
	start                  time.Time
	log, partial           []byte
	lastLine               string
}

func (t *transcript) Write(p []byte) (int, error) {
	t.partial = append(t.partial, p...)
	for {
		line, rest, found := bytes.Cut(t.partial, []byte("\n"))
		if !found {
			return len(p), nil
		}
		t.partial = rest
		t.read(string(line))
	}
}

func (t *transcript) read(line string) {
	if name, ok := strings.CutSuffix(line, "..."); ok && slices.Contains(t.waiting, name) {
		t.endTest()
		t.waiting = slices.DeleteFunc(t.waiting, func(other string) bool { return other == name })
		t.current, t.verdict, t.note, t.start, t.log, t.lastLine = name, "", "", time.Now(), nil, ""
		t.began()
		return
	}
	if len(t.log) < maxLog {
		t.log = append(append(t.log, line...), '\n')
	}
	switch {
	case t.verdict == fail:
	case t.current == "":
		if line == "Test skipped while initialization" {
			t.verdict, t.note = skip, t.lastLine
		}
	case strings.HasSuffix(line, t.current+" passed"):
		t.verdict, t.note = pass, ""
	case strings.HasSuffix(line, t.current+" FAILED"), t.verdict != "" && strings.HasPrefix(line, "clFinish failed"):
		t.verdict = fail
	case strings.HasSuffix(line, t.current+" test not supported"):
		t.verdict, t.note = skip, t.lastLine
	case strings.HasPrefix(line, t.current+" skipped (requires"), line == t.current+" test currently not implemented",
		strings.HasPrefix(line, "Subtest "+t.current+" tests is not supported in offline"):
		t.verdict, t.note = skip, line
	}
	if line = strings.TrimSpace(line); line != "" {
		t.lastLine = line
	}
}

func (t *transcript) endTest() {
	if t.current == "" {
		return
	}
	if t.verdict == "" {
		t.verdict, t.note = fail, "ended without a verdict"
	}
	t.report(t.current, t.verdict, t.note, time.Since(t.start), t.log)
}

// end takes how the program ended, which is empty if that was in good order,
// and returns the tests that must still be run.
func (t *transcript) end(trouble string) []string {
	t.log = append(t.log, t.partial...)
	if trouble != "" {
		t.verdict, t.note = fail, trouble
	}
	if t.current != "" {
		t.endTest()
		return t.waiting
	}
	for _, t.current = range t.waiting { // the program gave up before any test
		t.start = time.Now()
		t.endTest()
	}
	return nil
}
