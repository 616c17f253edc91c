package cl

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"sync"
	"syscall"
	"time"
	"weak"

	"gocl/cl/internal/schedule"
	"gocl/internal/filesize"
	"gocl/internal/settings"
)

// trace writes Chrome's trace format. Each record goes out at once, and the
// format lets the array stay open, so a crash loses nothing.
type trace struct {
	mu     sync.Mutex
	out    io.Writer
	size   int64
	origin time.Time
	// tracks are numbered from one, and the compiler's from firstCompilerTrack.
	tracks map[weak.Pointer[schedule.Timeline]]track
	// compiledUntil has the end of the last slice on each of those, since slices on one track must not overlap.
	compiledUntil []time.Duration
}

const firstCompilerTrack = 1 << 20

// track is a timeline's row in the trace.
type track struct {
	id int
	// skew turns the device's clock into the trace's.
	skew time.Duration
}

type traceRecord struct {
	Name     string            `json:"name"`
	Phase    string            `json:"ph"`
	Process  int               `json:"pid"`
	Track    int               `json:"tid"`
	Start    float64           `json:"ts"`
	Duration float64           `json:"dur"`
	Args     map[string]string `json:"args,omitempty"`
}

// tracer returns the trace that GOCL_TRACE asks for, or nil.
var tracer = sync.OnceValue(func() *trace {
	path := settings.Trace.Value()
	if path == "" {
		return nil
	}
	file, err := os.Create(path)
	if err != nil {
		logFailure("creating the trace", err)
		return nil
	}
	return newTrace(file)
})

func newTrace(out io.Writer) *trace {
	t := &trace{out: out, origin: time.Now(), tracks: map[weak.Pointer[schedule.Timeline]]track{}}
	t.compiledUntil = []time.Duration{math.MinInt64}
	t.write("[", trackName(firstCompilerTrack, "compiler"))
	return t
}

func trackName(id int, name string) traceRecord {
	return traceRecord{Name: "thread_name", Phase: "M", Track: id, Args: map[string]string{"name": name}}
}

func (t *trace) write(separator string, r traceRecord) {
	r.Process = os.Getpid()
	text, err := json.Marshal(r)
	line := separator + "\n" + string(text)
	if t.size += int64(len(line)); err == nil && !filesize.Allowed(t.size) {
		err = syscall.EFBIG
	}
	if err == nil {
		_, err = io.WriteString(t.out, line)
	}
	logFailure("writing the trace", err)
}

func (t *trace) slice(track int, name string, start, end time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.write(",", traceRecord{
		Name: name, Phase: "X", Track: track, Start: float64(start) / 1e3, Duration: float64(end-start) / 1e3,
	})
}

// command records a completed command. The caller holds its timeline's lock.
func (t *trace) command(c *command) {
	key, times := weak.Make(c.Timeline), &c.Event.Times
	t.mu.Lock()
	row, known := t.tracks[key]
	if !known {
		row = track{len(t.tracks) + 1, time.Since(t.origin) - c.queue.schedule.Now()}
		t.tracks[key] = row
		t.write(",", trackName(row.id, fmt.Sprintf("queue %d on %s", row.id, c.queue.device.info.Name)))
	}
	t.mu.Unlock()
	t.slice(row.id, c.Name(), times[schedule.StartTime]+row.skew, times[schedule.EndTime]+row.skew)
}

// traceCompiler records the compiler's work from start until now.
func traceCompiler(name string, start time.Time) {
	if t := tracer(); t != nil {
		t.compilation(name, start.Sub(t.origin), time.Since(t.origin))
	}
}

func (t *trace) compilation(name string, start, end time.Duration) {
	t.mu.Lock()
	i := slices.IndexFunc(t.compiledUntil, func(until time.Duration) bool { return until <= start })
	if i < 0 {
		i, t.compiledUntil = len(t.compiledUntil), append(t.compiledUntil, 0)
		t.write(",", trackName(firstCompilerTrack+i, "compiler"))
	}
	t.compiledUntil[i] = end
	t.mu.Unlock()
	t.slice(firstCompilerTrack+i, name, start, end)
}
