package main

import (
	"fmt"
	"math"
	"slices"
	"sync"
	"time"
)

// A race runs workloads on one device. Its first contender is the subject.
type race struct {
	options
	contenders []*contender
	table      *table
	failures   int
}

// coldRows names the figures of a process that runs one small kernel.
func coldRows() []row {
	return []row{{name: "start to queue"}, {name: "source to result, first"}, {name: "peak memory", inBytes: true}}
}

// run prints the device's report, and returns how many rows the subject failed.
func (r *race) run() int {
	defer r.stopAll()
	r.table.heading(r.check)
	r.table.means(r.section("kernel", kernelWorkloads()))
	r.table.means(r.section("maths", mathsWorkloads()))
	r.table.means(r.section("peak", peakWorkloads()))
	r.section("runtime", runtimeWorkloads())
	if !r.check && slices.ContainsFunc(coldRows(), func(cold row) bool { return r.only.MatchString("runtime " + cold.name) }) {
		r.stopAll()
		r.coldStarts()
	}
	return r.failures
}

func (r *race) section(name string, workloads []workload) []row {
	var rows []row
	for _, w := range workloads {
		if r.only.MatchString(name + " " + w.name) {
			rows = append(rows, r.workload(w))
		}
	}
	return rows
}

func (r *race) stopAll() {
	for _, c := range r.contenders {
		c.stop()
	}
}

func (r *race) scale() scale {
	switch {
	case r.check, r.small:
		return checkScale
	case r.contenders[0].info.IsCPU:
		return cpuScale
	default:
		return gpuScale
	}
}

func (r *race) workload(w workload) row {
	result := row{name: w.name}
	replies, errs := make([]reply, len(r.contenders)), make([]error, len(r.contenders))
	var group sync.WaitGroup
	for i, c := range r.contenders {
		group.Go(func() { replies[i], errs[i] = c.call(request{Action: prepare, Workload: w.name, Scale: r.scale()}) })
	}
	group.Wait()
	ready := make([]bool, len(r.contenders))
	for i, err := range errs {
		ready[i] = err == nil && !replies[i].Skipped
		if err != nil {
			r.fail(&result, i, err)
		}
	}
	if ready[0] {
		r.checkResults(&result, w, replies, ready)
	} else if replies[0].Skipped {
		result.verdict = "skipped: the device lacks doubles or images"
	}
	if !r.check {
		result.figures = r.best(&result, ready, 1, func(c *contender) (reply, error) {
			return c.call(request{Action: timeRound, CPUTime: r.cpuTime})
		})[0]
	}
	r.table.print(result)
	return result
}

// fail notes an error. Only gocl's count against the run.
func (r *race) fail(result *row, i int, err error) {
	result.notes = append(result.notes, fmt.Sprintf("%s: %v", r.contenders[i].label, err))
	if i == 0 || r.contenders[i].variant {
		result.verdict = "FAILED"
		r.failures++
	}
}

// checkResults wants the subject to agree with all its variants and with a
// peer. Peers have faults too, so another's dissent is only noted.
func (r *race) checkResults(result *row, w workload, replies []reply, ready []bool) {
	agreed, dissent := false, false
	for i, c := range r.contenders {
		if i == 0 || !ready[i] || c.floor {
			continue
		}
		if err := w.compare(replies[0].Outputs, replies[i].Outputs); err != nil {
			r.fail(result, i, fmt.Errorf("disagrees: %w", err))
			dissent = dissent || !c.variant
		} else if !c.variant {
			agreed = true
		}
	}
	switch {
	case result.verdict != "":
	case agreed:
		result.verdict = "ok"
	case dissent:
		result.verdict = "WRONG"
		r.failures++
	default:
		result.verdict = "unchecked"
	}
}

// best takes count figures from each ready contender in turn, round after
// round, so that noise hits all alike. It returns the least of each figure for
// each contender, and NaN for none.
func (r *race) best(result *row, ready []bool, count int, measure func(*contender) (reply, error)) [][]float64 {
	const settle = 3 * time.Millisecond // for the last runtime's threads to stop spinning
	least := make([][]float64, count)
	for figure := range least {
		least[figure] = slices.Repeat([]float64{math.NaN()}, len(r.contenders))
	}
	for range r.rounds {
		for i, c := range r.contenders {
			if !ready[i] {
				continue
			}
			time.Sleep(settle)
			answer, err := measure(c)
			if err != nil {
				ready[i] = false
				r.fail(result, i, err)
				continue
			}
			for figure, value := range answer.Figures {
				least[figure][i] = lesser(least[figure][i], value)
			}
		}
	}
	return least
}

// lesser is min for which NaN means no figure.
func lesser(a, b float64) float64 {
	if math.IsNaN(a) || b < a {
		return b
	}
	return a
}

func (r *race) coldStarts() {
	rows := coldRows()
	ready := slices.Repeat([]bool{true}, len(r.contenders))
	figures := r.best(&rows[len(rows)-1], ready, len(rows), func(c *contender) (reply, error) {
		defer c.stop()
		return c.call(request{Action: coldStart})
	})
	for i, cold := range rows {
		cold.figures = figures[i]
		r.table.print(cold)
	}
}
