package main

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gocl/compiler"
	"gocl/internal/record"
	"gocl/target"
)

// This file turns a record's samples into lines of source. The compiler gives the same
// code for the same variant, so the record need not hold the code, and the application
// need not wait for remarks.

// minShare is the least part of all samples that a variant is listed for, and of its samples that a line is.
// A variant with fewer than minSamples says nothing of its lines.
const minShare, minSamples = 0.01, 5

// sampledCode is a variant of a kernel, in any process.
type sampledCode struct {
	program, family, kernel string
	variant                 target.Variant
}

// samples counts by offset in the code.
type samples struct {
	sampledCode
	count    int
	byOffset map[int]int
}

// readSamples returns the variants that have any, the busiest first.
func readSamples(folder string) (list []*samples, count int, err error) {
	type place struct {
		process int
		address uintptr
	}
	at, byCode := map[place]*samples{}, map[sampledCode]*samples{}
	err = record.Read(folder, func(e *record.Entry) {
		switch s := at[place{e.Process, e.Address}]; {
		case e.Kind == record.Code && e.Variant != nil:
			code := sampledCode{e.Program, e.Family, e.Name, *e.Variant}
			byCode[code] = cmp.Or(byCode[code], &samples{sampledCode: code, byOffset: map[int]int{}})
			at[place{e.Process, e.Address}] = byCode[code]
		case e.Kind == record.Sample && s != nil: // the driver's own copies and fills have no code
			if s.count == 0 {
				list = append(list, s)
			}
			s.count, s.byOffset[e.Offset], count = s.count+1, s.byOffset[e.Offset]+1, count+1
		}
	})
	slices.SortStableFunc(list, func(a, b *samples) int { return b.count - a.count })
	return list, count, err
}

func printHotLines(con console, folder string, top int) error {
	list, count, err := readSamples(folder)
	if err != nil {
		return err
	}
	for _, s := range list[:min(len(list), top)] {
		if s.count < minSamples || float64(s.count) < minShare*float64(count) {
			break
		}
		share := fmt.Sprintf("%s of %d samples", percent(float64(s.count), float64(count)), count)
		if err := s.print(con, folder, share, top); err != nil {
			con.printf("\n%s: %s, with no lines: %v\n", s.kernel, share, err)
		}
	}
	return nil
}

func (c *sampledCode) load(folder string) (*compiler.Kernel, error) {
	t, err := target.ForFamily(c.family)
	if err != nil {
		return nil, err
	}
	data, err := os.ReadFile(filepath.Join(folder, c.program+record.BinarySuffix))
	if err != nil {
		return nil, err
	}
	p, err := compiler.Load(data, t)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(p.Kernels, func(k *compiler.Kernel) bool { return k.Name == c.kernel }); i >= 0 {
		return p.Kernels[i], nil
	}
	return nil, fmt.Errorf("the program lacks %s", c.kernel)
}

// sourceLine is zero for the compiler's own code.
type sourceLine struct {
	file uint16
	line uint32
}

func (s *samples) print(con console, folder, share string, top int) error {
	k, err := s.load(folder)
	if err != nil {
		return err
	}
	image, err := k.Image(s.variant)
	if err != nil {
		return err
	}
	m, err := image.Map()
	if err != nil {
		return err
	}
	list, err := k.Remarks(s.variant)
	if err != nil {
		return err
	}
	counts, remarks := map[sourceLine]int{}, map[sourceLine][]string{}
	for offset, count := range s.byOffset {
		at := m.LineAt(offset)
		counts[lineOf(at.File, at.Line)] += count
	}
	for _, r := range list {
		l := lineOf(r.Pos.File, r.Pos.Line)
		remarks[l] = append(remarks[l], fmt.Sprintf("%s (%d)", r.What, r.Count))
	}
	lines := slices.SortedFunc(maps.Keys(counts), func(a, b sourceLine) int {
		return cmp.Or(counts[b]-counts[a], cmp.Compare(a.file, b.file), cmp.Compare(a.line, b.line))
	})
	con.printf("\n%s: %s\n", image.Label(), share)
	s.addTexts(m.Source, folder)
	var rows table
	for _, l := range lines[:min(len(lines), top)] {
		if float64(counts[l]) < minShare*float64(s.count) {
			break
		}
		place, text := "", "(loops over work-items)"
		if l.line != 0 {
			place, text = m.Place(l.file, l.line), shorten(m.Line(l.file, l.line))
		}
		rows.add(fmt.Sprintf("%8s", percent(float64(counts[l]), float64(s.count))), place, text, strings.Join(remarks[l], ", "))
	}
	rows.print(con)
	return nil
}

func lineOf(file uint16, line uint32) sourceLine {
	if line == 0 {
		return sourceLine{}
	}
	return sourceLine{file, line}
}

// addTexts reads the files that a program was built from, as far as they are at hand.
func (c *sampledCode) addTexts(source *target.Source, folder string) {
	for _, path := range source.Files[len(source.Texts):] {
		if path == compiler.UnnamedSource {
			path = filepath.Join(folder, c.program+record.SourceSuffix)
		}
		data, _ := os.ReadFile(path) // its lines then go without their text
		source.Texts = append(source.Texts, string(data))
	}
}

func shorten(line string) string {
	const width = 70
	text := []rune(strings.Join(strings.Fields(line), " "))
	if len(text) > width {
		text = append(text[:width-1], '…')
	}
	return string(text)
}
