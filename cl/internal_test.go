package cl

import (
	"bytes"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"syscall"
	"testing"

	"gocl/hw"
	"gocl/target"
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

func TestGroupSizes(t *testing.T) {
	device := func(t *target.Target, units int) *Device {
		return &Device{info: &hw.Info{Target: t, ComputeUnits: units, MaxGroupItems: 1024, MaxGroupSize: [3]uint32{1024, 1024, 64}}}
	}
	cpu, gpu := device(target.X86(target.AVX2), 8), device(&target.Target{ISA: target.PTX, SubGroupSize: 32}, 132)
	type size = [3]uint64
	for _, c := range []struct {
		device       *Device
		global, want size
		free         bool
	}{
		{cpu, size{1 << 20, 1, 1}, size{256, 1, 1}, false},
		{cpu, size{128, 1, 1}, size{16, 1, 1}, false},
		{cpu, size{1024, 1, 1}, size{64, 1, 1}, false},
		{cpu, size{1920, 1080, 1}, size{192, 1, 1}, false},
		{cpu, size{1000000, 1, 1}, size{64, 1, 1}, false},
		{cpu, size{1009, 1009, 1}, size{1009, 1, 1}, false},
		{cpu, size{1000003, 1, 1}, size{1, 1, 1}, false},
		{cpu, size{1<<20 + 3, 1, 1}, size{256, 1, 1}, true},
		{cpu, size{1000, 1000, 1}, size{192, 4, 1}, true},
		{cpu, size{1000, 1000, 1}, size{250, 1, 1}, false},
		{cpu, size{4, 4096, 8}, size{4, 64, 1}, true},
		{cpu, size{16, 1, 1}, size{1, 1, 1}, true},
		{gpu, size{1 << 20, 1, 1}, size{256, 1, 1}, false},
		{gpu, size{4096, 1, 1}, size{128, 1, 1}, false},
		{gpu, size{1920, 1080, 1}, size{64, 4, 1}, false},
		{gpu, size{1, 1, 1 << 20}, size{1, 1, 64}, false},
	} {
		if got := c.device.groupSize(c.global, 1024, c.free); got != c.want {
			t.Errorf("%d, free %t, CPU %t: got %d, want %d", c.global, c.free, c.device == cpu, got, c.want)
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
