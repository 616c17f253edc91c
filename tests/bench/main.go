// Command bench races gocl against the other OpenCL implementations of this
// machine, through the system's loader, and checks that their results agree.
// docs/benchmark.md gives the options and the method.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
)

type options struct {
	library, peers, spirv string
	with                  []string
	only, platform        *regexp.Regexp
	deviceType            string
	rounds                int
	check, small, cpuTime bool
}

func main() {
	if len(os.Args) == 2 && os.Args[1] == workerArgument {
		serve()
		return
	}
	if err := run(parseFlags()); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func parseFlags() options {
	o := options{only: new(regexp.Regexp), platform: new(regexp.Regexp)}
	self, _ := os.Executable() // starting a worker reports the error
	flag.StringVar(&o.library, "gocl", filepath.Join(filepath.Dir(self), "libgocl.so"), "the `library` to race")
	flag.StringVar(&o.peers, "peers", os.Getenv("BENCH_PEERS"),
		"more peers: a `list` of libraries, .icd files and folders of them, with colons between (default $BENCH_PEERS)")
	flag.TextVar(o.only, "only", regexp.MustCompile("^(kernel|runtime)"),
		"run the rows that match `regexp`, as \"SECTION NAME\"; the sections are kernel, maths, peak and runtime")
	flag.TextVar(o.platform, "platform", regexp.MustCompile(""), "race the peers whose label or platform matches `regexp`")
	flag.StringVar(&o.deviceType, "type", "all", "the devices to race: cpu, gpu or all")
	flag.Func("with", "also race gocl under these `settings`, such as GOCL_CPU_ISA=avx2; may be repeated", func(settings string) error {
		o.with = append(o.with, settings)
		return nil
	})
	flag.StringVar(&o.spirv, "spirv", "", "also race gocl on the modules NAME.spv in this `folder`")
	flag.IntVar(&o.rounds, "rounds", 5, "the rounds of each row")
	flag.BoolVar(&o.check, "check", false, "only check results, at small sizes")
	flag.BoolVar(&o.small, "small", false, "time the small sizes of -check, as an interpreter needs")
	flag.BoolVar(&o.cpuTime, "cputime", false, "time the processor's work, not the clock: steadier for CPU kernels on a busy machine")
	flag.Parse()
	return o
}

func run(o options) error {
	if o.deviceType != "cpu" && o.deviceType != "gpu" && o.deviceType != "all" {
		return fmt.Errorf("-type is cpu, gpu or all, not %q", o.deviceType)
	}
	subjects, err := devicesOf(o.library)
	if err != nil {
		return err
	}
	peers, err := findPeers(o)
	if err != nil {
		return err
	}
	races, failures := 0, 0
	for _, subject := range subjects {
		if o.deviceType == "all" || subject.info.IsCPU == (o.deviceType == "cpu") {
			contenders := field(subject, peers, o)
			failures += (&race{options: o, contenders: contenders, table: &table{contenders}}).run()
			failures += raceFloor(subject, o)
			races++
		}
	}
	switch {
	case races == 0:
		return errors.New("no device is of that type")
	case failures > 0:
		return fmt.Errorf("%d failures", failures)
	}
	return nil
}
