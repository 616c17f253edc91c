package authors

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gocl/internal/checker"
	"gocl/internal/oracle"
	"gocl/tests/harness"
)

func TestMain(m *testing.M) { harness.Main(m) }

var compare = flag.Bool("oclgrind", false, "compare the checker with Oclgrind")

const bugs = "testdata/bugs.cl"

var (
	kernelLine = regexp.MustCompile(`(?m)^KERNEL\((\w+)\)`)
	localID    = regexp.MustCompile(` \(local id \d+ of group \d+\)`)
	reportLine = regexp.MustCompile(`(?m)^gocl: program.cl:(\d+): (?:error: (.*) in kernel '\w+'|(note))(: .*)\n *\d+ \| (.*)$`)
)

// plantedBugs returns their source, and the names of the kernels.
func plantedBugs(t *testing.T) (string, []string) {
	source, err := os.ReadFile(bugs)
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, match := range kernelLine.FindAllSubmatch(source, -1) {
		names = append(names, string(match[1]))
	}
	return string(source), names
}

// byKernel sorts what a run of tests/programs/kernel.c prints.
func byKernel(out string) map[string]string {
	texts := map[string]string{}
	for _, part := range strings.Split("\n"+out, "\nrunning ")[1:] {
		name, text, _ := strings.Cut(part, "\n")
		texts[name] += text
	}
	return texts
}

func TestPlantedBugsAreReportedOnceAndNothingElseIs(t *testing.T) {
	source, names := plantedBugs(t)
	out := harness.Run(t, slices.Concat([]string{"GOCL_CHECK=1", "ON_GPU=1", harness.Built(t, "tests/kernel"), bugs, "-w"}, names, names)...)
	for name, text := range byKernel(out) {
		if (text == "") != strings.HasPrefix(name, "sound_") {
			t.Errorf("kernel %s draws %q", name, text)
		}
	}
	got := map[string][]string{}
	for _, r := range reportLine.FindAllStringSubmatch(out, -1) {
		got[r[1]+r[5]] = append(got[r[1]+r[5]], r[2]+r[3]+localID.ReplaceAllString(r[4], ""))
	}
	for i, line := range strings.Split(source, "\n") {
		reports := got[fmt.Sprint(i+1, line)]
		for _, want := range strings.Split(line, " // ")[1:] {
			if j := slices.IndexFunc(reports, func(r string) bool { return strings.HasPrefix(r, want) }); j >= 0 {
				reports = slices.Delete(reports, j, j+1)
			} else {
				t.Errorf("line %d lacks %q", i+1, want)
			}
		}
		if len(reports) > 0 {
			t.Errorf("line %d draws %q", i+1, reports)
		}
	}
}

// Oclgrind runs each kernel in a process of its own, since some bugs end it.
func TestCheckerFindsWhatOclgrindFinds(t *testing.T) {
	if !*compare {
		t.Skip("it takes a minute; -oclgrind asks for it")
	}
	_, names := plantedBugs(t)
	oclgrind, host := oracle.Tool(t, "oclgrind", "oclgrind"), harness.Built(t, "tests/kernel")
	ours := byKernel(harness.Run(t, append([]string{"GOCL_CHECK=1", host, bugs, "-w"}, names...)...))
	for _, name := range names {
		out, _ := harness.Command(t, oclgrind, "--data-races", "--uninitialized", host, bugs, "-w -cl-opt-disable", name).CombinedOutput()
		_, theirs, _ := strings.Cut(string(out), "running "+name)
		theirs, _, _ = strings.Cut(strings.TrimSpace(theirs), "\n")
		t.Logf("%-26s gocl: %-5t Oclgrind: %s", name, ours[name] != "", theirs)
		if theirs != "" && ours[name] == "" && !strings.HasPrefix(name, "sound_") {
			t.Errorf("only Oclgrind finds the bug of %s", name)
		}
	}
}

func TestAReportCanFailTheProcess(t *testing.T) {
	host := harness.Built(t, "tests/kernel")
	harness.Run(t, "GOCL_CHECK=fail", host, bugs, "-w", "sound_flag")
	command := harness.Command(t, "GOCL_CHECK=fail", host, bugs, "-w", "write_past_end", "sound_flag")
	out, _ := command.CombinedOutput()
	if command.ProcessState.ExitCode() != checker.FailureStatus || !strings.Contains(string(out), "out-of-bounds") || strings.Contains(string(out), "sound_flag") {
		t.Errorf("%v after\n%s", command.ProcessState, out)
	}
}

func TestAFaultShowsItsSourceLine(t *testing.T) {
	for _, options := range []string{"", "-g", "-g -cl-opt-disable", ""} { // the last comes from the cache
		out, _ := harness.Command(t, harness.Built(t, "tests/kernel"), "testdata/steps.cl", options, "wild").CombinedOutput()
		if !regexp.MustCompile(`address 0x10\w{12} in kernel wild, work-item 77, at program.cl:22: a\[i == 77`).Match(out) {
			t.Errorf("with the options %q: %s", options, out)
		}
	}
}
