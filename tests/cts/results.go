package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

// The verdicts. A crash and a hang are failures.
const (
	pass = "pass"
	fail = "fail"
	skip = "skip"
)

// A result is the outcome of one run of one test.
type result struct {
	// Test is "suite/test".
	Test    string
	Verdict string
	// Note gives the reason for a skip, or the kind of a failure.
	Note string `json:",omitempty"`
	// Mode holds the arguments beyond the suite's own, which reduce its work.
	Mode string `json:",omitempty"`
	// Library is a digest of the libgocl.so that ran.
	Library string
	Seconds float64
}

func (r result) suite() string {
	name, _, _ := strings.Cut(r.Test, "/")
	return name
}

// A store is a folder of results and of the logs of those that did not pass.
// Several runners may add to it at once.
type store struct {
	dir string

	mu     sync.Mutex
	latest map[string]result
}

func openStore(dir string) (*store, error) {
	s := &store{dir: dir, latest: map[string]result{}}
	text, err := os.ReadFile(s.journal())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for line := range bytes.Lines(text) {
		var r result
		if json.Unmarshal(line, &r) == nil { // a killed runner may leave half a line
			s.remember(r)
		}
	}
	return s, os.MkdirAll(dir, 0o755)
}

func (s *store) journal() string { return filepath.Join(s.dir, "results.jsonl") }

func (s *store) logPath(test string) string { return filepath.Join(s.dir, "logs", test+".log") }

// remember keeps the latest result, but a reduced pass does not displace a full one.
func (s *store) remember(r result) {
	if old := s.latest[r.Test]; old.Verdict != pass || r.Verdict != pass || old.Mode != "" || r.Mode == "" {
		s.latest[r.Test] = r
	}
}

func (s *store) add(r result, log []byte) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.remember(r)
	if err := s.keepLog(r, log); err != nil {
		return err
	}
	journal, err := os.OpenFile(s.journal(), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	return errors.Join(json.NewEncoder(journal).Encode(r), journal.Close())
}

func (s *store) keepLog(r result, log []byte) error {
	path := s.logPath(r.Test)
	if r.Verdict == pass {
		return os.RemoveAll(path)
	}
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, log, 0o644))
}
