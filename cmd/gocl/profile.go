package main

import (
	"flag"
	"os"
	"strconv"
	"time"

	"gocl/internal/record"
	"gocl/internal/settings"
)

// profiling is the flags of gocl profile.
type profiling struct {
	library, output string
	cold            bool
	top             int
}

func setUpProfile(flags *flag.FlagSet) action {
	var p profiling
	flags.BoolVar(&p.cold, "cold", false, "start with empty caches, as a first run does")
	flags.IntVar(&p.top, "top", 10, "the `number` of kernels to list, and of lines in each")
	flags.StringVar(&p.output, "o", "", "write the report to a `file`, instead of standard error")
	flags.StringVar(&p.library, "library", "", "gocl's library, if not the one that came with this tool")
	return p.run
}

func (p *profiling) run(con console, command []string) error {
	if p.top < 1 {
		return usagef("-top must be at least 1")
	}
	s, err := newSession(p.library, command)
	if err != nil {
		return err
	}
	defer s.close()
	var environment []string
	if p.cold {
		if environment, err = s.emptyCaches(); err != nil {
			return err
		}
	}
	report := console{out: con.err}
	if p.output != "" {
		file, err := os.Create(p.output)
		if err != nil {
			return err
		}
		defer file.Close()
		report.out = file
	}
	r, err := s.run(s.library, append(environment, settings.Sample.Name+"=1"), os.Stdin, con)
	if err != nil {
		return err
	}
	if r.devices() != "" { // a command that failed or was interrupted has still spent its time somewhere
		p.printTotals(report, r)
		if err := printHotLines(report, r.folder, p.top); err != nil {
			return err
		}
	}
	return r.problem()
}

func (p *profiling) printTotals(con console, r *recording) {
	con.printf("\nThe command took %s on %s.\n", formatTime(r.whole), r.devices())
	var rows table
	heading := func(title, counted string) { rows.addHeading(title, "time", "share", counted, "each") }
	row := func(label string, t total) {
		if t.count > 0 {
			rows.add("  "+label, formatTime(t.time), percent(float64(t.time), float64(r.whole)),
				strconv.Itoa(t.count), formatTime(t.time/time.Duration(t.count)))
		}
	}
	sum := func(kind record.Kind) total { return r.totals[kind].sum() }
	heading("The application's threads", "calls")
	row("building programs", sum(record.Build))
	row("enqueueing", sum(record.Enqueue))
	row("  of that, making native code", sum(record.Compile))
	row("waiting for commands", sum(record.Wait))
	heading("Meanwhile", "count")
	row("kernels", sum(record.Kernel))
	row("transfers", sum(record.Transfer))
	row("making native code", sum(record.Background))
	for _, list := range []struct {
		kind           record.Kind
		title, counted string
	}{{record.Kernel, "Kernels", "launches"}, {record.Transfer, "Transfers", "count"}, {record.Compile, "Native code that was waited for", "variants"}} {
		names := r.totals[list.kind].ranked()
		if len(names) > 0 {
			heading(list.title, list.counted)
		}
		for _, name := range names[:min(len(names), p.top)] {
			row(name, r.totals[list.kind][name])
		}
	}
	rows.print(con)
}
