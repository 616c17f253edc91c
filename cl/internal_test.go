package cl

import (
	"bytes"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"syscall"
	"testing"
)

func TestSpanSetMatchesABitmap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var set spanSet
	var want uint64
	bitsOf := func(spans ...span) (bits uint64) {
		for _, s := range spans {
			bits |= (1<<s.size() - 1) << s.start
		}
		return bits
	}
	for range 5000 {
		s := spanOf(random.Uint64N(50), 1+random.Uint64N(12))
		if set.covers(s) != (want&bitsOf(s) == bitsOf(s)) || bitsOf(set.inside(s)...) != want&bitsOf(s) {
			t.Fatalf("%v is wrong about %v", set, s)
		}
		if random.IntN(2) == 0 {
			set.add(s)
			want |= bitsOf(s)
		} else {
			set.remove(s)
			want &^= bitsOf(s)
		}
		if bitsOf(set...) != want {
			t.Fatalf("%v is not %b", set, want)
		}
	}
}

func TestATraceStopsAtTheLimitOnFileSizes(t *testing.T) {
	const most = 1 << 20 // enough for the test's own files
	var usual syscall.Rlimit
	if err := errors.Join(syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual), syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: most, Max: usual.Max})); err != nil {
		t.Skip(err)
	}
	defer syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual)
	var out bytes.Buffer
	trace := newTrace(&out)
	for range most / 32 {
		trace.slice(0, "a build", 0, 1)
	}
	if out.Len() > most || out.Len() < most/2 || !json.Valid(append(out.Bytes(), ']')) {
		t.Errorf("the trace has %d bytes, or ends within a record", out.Len())
	}
}

func TestCompilationsThatOverlapGetATrackEach(t *testing.T) {
	trace := newTrace(new(bytes.Buffer))
	trace.compilation("first", 0, 10)
	trace.compilation("meanwhile", 5, 12)
	trace.compilation("later", 11, 20)
	if got := trace.compiledUntil; len(got) != 2 || got[0] != 20 || got[1] != 12 {
		t.Errorf("the tracks end at %d", got)
	}
}
