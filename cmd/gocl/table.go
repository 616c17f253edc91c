package main

import (
	"fmt"
	"strings"
	"text/tabwriter"
	"time"
)

// table is rows of cells that print in columns.
type table []string

func (t *table) add(cells ...string) { *t = append(*t, strings.Join(cells, "\t")) }

// addHeading leaves a line before it, across which the columns go on.
func (t *table) addHeading(cells ...string) {
	t.add(make([]string, len(cells))...)
	t.add(cells...)
}

func (t table) print(c console) {
	var text strings.Builder
	writer := tabwriter.NewWriter(&text, 0, 0, 3, ' ', 0)
	console{out: writer}.printf("%s\n", strings.Join(t, "\n"))
	_ = writer.Flush() // a Builder does not fail
	for line := range strings.Lines(text.String()) {
		c.printf("%s\n", strings.TrimRight(line, " \n"))
	}
}

func percent(part, whole float64) string { return fmt.Sprintf("%.1f%%", 100*part/whole) }

// formatTime gives three digits.
func formatTime(d time.Duration) string {
	value, units := float64(d)/1e3, []string{"µs", "ms", "s"}
	for value >= 999.5 && len(units) > 1 {
		value, units = value/1e3, units[1:]
	}
	if d == 0 {
		return "0"
	} else if value >= 999.5 {
		return fmt.Sprintf("%.0f s", value)
	}
	return strings.TrimSuffix(fmt.Sprintf("%#.3g", value), ".") + " " + units[0]
}
