package main

import (
	"fmt"
	"math"
	"strings"
)

// A row holds one figure for each contender; less is better, and NaN is none.
type row struct {
	name    string
	figures []float64
	inBytes bool
	verdict string
	notes   []string
}

// A table prints each row as it comes, so its columns have fixed widths.
type table struct{ contenders []*contender }

const (
	nameWidth   = 27
	figureWidth = 10
	ratioWidth  = 9
)

func (t *table) heading(checkOnly bool) {
	fmt.Println()
	for _, c := range t.contenders {
		fmt.Printf("%s: %s, %s, %d compute units\n", c.label, c.info.Platform, c.info.Name, c.info.Units)
	}
	if checkOnly {
		return
	}
	fmt.Printf("A ratio is the other's figure over that of %s: above 1, %[1]s is ahead.\n\n", t.contenders[0].label)
	fmt.Printf("%*s%*s", nameWidth, "", figureWidth, t.contenders[0].label)
	for _, c := range t.contenders[1:] {
		fmt.Printf("%*s", figureWidth+ratioWidth, " "+c.label)
	}
	fmt.Printf("%*s\n", figureWidth, "best peer")
}

func (t *table) print(r row) {
	line := fmt.Sprintf("%-*s", nameWidth, r.name)
	if r.figures != nil {
		ratios := t.ratios(r)
		line += formatFigure(r.figures[0], r.inBytes)
		for i, figure := range r.figures[1:] {
			line += formatFigure(figure, r.inBytes) + formatRatio(ratios[i], ratioWidth)
		}
		line += formatRatio(ratios[len(ratios)-1], figureWidth)
	}
	fmt.Println(strings.TrimRight(line+"  "+r.verdict, " "))
	for _, note := range r.notes {
		fmt.Println("    " + strings.ReplaceAll(strings.TrimSpace(note), "\n", "\n    "))
	}
}

// ratios returns one for each contender but the subject, then that of the best peer.
func (t *table) ratios(r row) []float64 {
	var ratios []float64
	best := math.NaN()
	for i, figure := range r.figures[1:] {
		ratios = append(ratios, figure/r.figures[0])
		if !t.contenders[i+1].variant {
			best = lesser(best, ratios[i])
		}
	}
	return append(ratios, best)
}

// means prints the geometric mean of each column of ratios.
func (t *table) means(rows []row) {
	if len(rows) == 0 || rows[0].figures == nil {
		return
	}
	columns := make([][]float64, len(t.contenders))
	for _, r := range rows {
		for i, ratio := range t.ratios(r) {
			columns[i] = append(columns[i], ratio)
		}
	}
	fmt.Printf("%-*s", nameWidth+figureWidth, "geometric mean")
	for _, column := range columns[:len(columns)-1] {
		fmt.Print(formatRatio(geometricMean(column), figureWidth+ratioWidth))
	}
	fmt.Printf("%s\n\n", formatRatio(geometricMean(columns[len(columns)-1]), figureWidth))
}

func geometricMean(values []float64) float64 {
	var sum, count float64
	for _, value := range values {
		if !math.IsNaN(value) {
			sum += math.Log(value)
			count++
		}
	}
	return math.Exp(sum / count)
}

func formatFigure(value float64, inBytes bool) string {
	var text string
	switch {
	case math.IsNaN(value):
		text = "-"
	case inBytes:
		text = fmt.Sprintf("%.0f MiB", value/(1<<20))
	case value < 1e-4:
		text = fmt.Sprintf("%.2f us", value*1e6)
	case value < 0.1:
		text = fmt.Sprintf("%.3f ms", value*1e3)
	default:
		text = fmt.Sprintf("%.0f ms", value*1e3)
	}
	return fmt.Sprintf("%*s", figureWidth, text)
}

func formatRatio(ratio float64, width int) string {
	if math.IsNaN(ratio) {
		return fmt.Sprintf("%*s", width, "-")
	}
	return fmt.Sprintf("%*.2fx", width-1, ratio)
}
