package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gocl/internal/record"
	"gocl/internal/vendors"
)

// comparison is the flags of gocl compare.
type comparison struct {
	library      string
	named        []string
	only, asJSON bool
	runs, top    int
}

// outcome is how the command did on one implementation. Times are in nanoseconds in JSON.
type outcome struct {
	Name    string `json:"name"`
	Library string `json:"library"`
	Devices string `json:"devices,omitempty"`
	// Problem, if set, says why there are no times.
	Problem string `json:"problem,omitempty"`
	Cold    *times `json:"cold,omitempty"`
	Warm    *times `json:"warm,omitempty"`
}

type times struct {
	Whole      time.Duration            `json:"whole"`
	Building   time.Duration            `json:"building"`
	Enqueueing time.Duration            `json:"enqueueing"`
	Kernels    time.Duration            `json:"kernels"`
	Transfers  time.Duration            `json:"transfers"`
	Launches   int                      `json:"launches"`
	EachKernel map[string]time.Duration `json:"eachKernel"`
}

func setUpCompare(flags *flag.FlagSet) action {
	var c comparison
	flags.Func("with", "also run on an `implementation`: a library, an .icd file, or a folder of those; may be repeated", func(place string) error {
		found, err := vendors.Libraries(place)
		c.named = append(c.named, found...)
		return err
	})
	flags.BoolVar(&c.only, "only", false, "leave out the installed implementations that -with does not name")
	flags.IntVar(&c.runs, "runs", 1, "the `number` of warm runs, of which the shortest counts")
	flags.IntVar(&c.top, "top", 10, "the `number` of kernels to list")
	flags.BoolVar(&c.asJSON, "json", false, "print JSON, with times in nanoseconds")
	flags.StringVar(&c.library, "library", "", "gocl's library, if not the one that came with this tool")
	return c.run
}

func (c *comparison) run(con console, command []string) error {
	if c.runs < 1 || c.top < 0 {
		return usagef("-runs must be at least 1, and -top at least 0")
	}
	s, err := newSession(c.library, command)
	if err != nil {
		return err
	}
	defer s.close()
	var outcomes []*outcome
	for _, library := range c.libraries(s.library) {
		o := &outcome{Name: vendors.Name(library), Library: library}
		if slices.ContainsFunc(outcomes, func(earlier *outcome) bool { return earlier.Name == o.Name }) {
			o.Name += fmt.Sprintf("#%d", len(outcomes)+1)
		}
		con.warnf("Running on %s\n", o.Name)
		if err := c.measure(s, o); err != nil {
			return err
		}
		outcomes = append(outcomes, o)
	}
	if c.asJSON {
		encoder := json.NewEncoder(con.out)
		encoder.SetIndent("", "  ")
		err = encoder.Encode(outcomes)
	} else {
		c.print(con, outcomes)
	}
	if outcomes[0].Problem != "" {
		return errors.New("there are no times for gocl")
	}
	return err
}

// libraries lists gocl's first.
func (c *comparison) libraries(own string) []string {
	list, others := []string{own}, c.named
	if !c.only {
		others = append(others, slices.DeleteFunc(installed(), isGocl)...)
	}
	for _, library := range others {
		if path, err := filepath.Abs(library); err == nil && strings.Contains(library, "/") { // the system looks for a bare name
			library = path
		}
		if !slices.Contains(list, library) {
			list = append(list, library)
		}
	}
	return list
}

// measure runs the command with empty caches, and then with what it has left in them.
func (c *comparison) measure(s *session, o *outcome) error {
	caches, err := s.emptyCaches()
	if err != nil {
		return err
	}
	for run := range 1 + c.runs {
		var output lastLines
		r, err := s.run(o.Library, caches, nil, console{&output, &output})
		if err != nil {
			return err
		} else if len(s.interrupts) > 0 {
			return errors.New("interrupted")
		}
		if problem := r.problem(); problem != nil {
			o.Problem, o.Cold, o.Warm = strings.TrimSpace(problem.Error()+"\n"+output.String()), nil, nil
			break
		}
		if o.Devices = r.devices(); run == 0 {
			o.Cold = timesOf(r)
		} else if o.Warm == nil || r.whole < o.Warm.Whole {
			o.Warm = timesOf(r)
		}
	}
	return nil
}

// lastLines keeps the end of what is written to it.
type lastLines struct{ text []byte }

func (l *lastLines) Write(p []byte) (int, error) {
	const most = 2000
	l.text = append(l.text, p...)
	l.text = l.text[max(len(l.text)-most, 0):]
	return len(p), nil
}

func (l *lastLines) String() string {
	const most = 4
	lines := bytes.Split(bytes.TrimSpace(l.text), []byte("\n"))
	return string(bytes.Join(lines[max(len(lines)-most, 0):], []byte("\n")))
}

func timesOf(r *recording) *times {
	sum := func(kind record.Kind) time.Duration { return r.totals[kind].sum().time }
	t := &times{
		Whole: r.whole, Building: sum(record.Build), Enqueueing: sum(record.Enqueue), Kernels: sum(record.Kernel),
		Transfers: sum(record.Transfer), Launches: r.totals[record.Kernel].sum().count, EachKernel: map[string]time.Duration{},
	}
	for name, each := range r.totals[record.Kernel] {
		t.EachKernel[name] = each.time
	}
	return t
}

func (c *comparison) print(con console, all []*outcome) {
	var ran []*outcome
	for _, o := range all {
		con.printf("%s: %s\n", o.Name, strings.ReplaceAll(cmp.Or(o.Problem, o.Devices), "\n", "\n    "))
		if o.Problem == "" {
			ran = append(ran, o)
		}
	}
	if all[0].Problem != "" {
		return
	}
	var rows table
	cells := func(label string, cell func(*outcome) string) []string {
		list := []string{label}
		for _, o := range ran {
			list = append(list, cell(o))
		}
		return list
	}
	row := func(label string, cell func(*outcome) string) { rows.add(cells(label, cell)...) }
	timeRow := func(label string, of func(*outcome) time.Duration) {
		row("  "+label, func(o *outcome) string { return withRatio(of(o), of(ran[0]), o != ran[0]) })
	}
	heading := func(text string) { rows.addHeading(cells(text, func(o *outcome) string { return o.Name })...) }
	for _, part := range []struct {
		title string
		of    func(*outcome) *times
	}{{"Cold caches", func(o *outcome) *times { return o.Cold }}, {"Warm caches", func(o *outcome) *times { return o.Warm }}} {
		heading(part.title)
		timeRow("whole process", func(o *outcome) time.Duration { return part.of(o).Whole })
		timeRow("building", func(o *outcome) time.Duration { return part.of(o).Building })
		timeRow("enqueueing", func(o *outcome) time.Duration { return part.of(o).Enqueueing })
		timeRow("in transfers", func(o *outcome) time.Duration { return part.of(o).Transfers })
		timeRow("in kernels", func(o *outcome) time.Duration { return part.of(o).Kernels })
		row("  launches", func(o *outcome) string { return fmt.Sprint(part.of(o).Launches) })
	}
	if names := costliest(ran); len(names) > 0 && c.top > 0 {
		heading("Kernels, warm")
		for _, name := range names[:min(len(names), c.top)] {
			timeRow(name, func(o *outcome) time.Duration { return o.Warm.EachKernel[name] })
		}
	}
	rows.print(con)
	if len(ran) > 1 {
		con.printf("\nA ratio is that time over gocl's, so above 1 gocl is faster.\n")
	}
}

func withRatio(d, own time.Duration, wanted bool) string {
	if !wanted || d == 0 || own == 0 {
		return formatTime(d)
	}
	return fmt.Sprintf("%-8s (%.2f)", formatTime(d), float64(d)/float64(own))
}

// costliest ranks the kernels by their greatest share of any implementation's time in kernels.
func costliest(outcomes []*outcome) []string {
	shares := totals{}
	for _, o := range outcomes {
		for name, d := range o.Warm.EachKernel {
			share := float64(d) / float64(max(o.Warm.Kernels, 1))
			shares[name] = total{time: max(shares[name].time, time.Duration(share*float64(time.Second)))}
		}
	}
	return shares.ranked()
}
