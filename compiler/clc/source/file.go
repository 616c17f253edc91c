// Package source keeps the text of a translation unit, maps positions to lines,
// and writes diagnostics about them.
package source

import (
	"slices"
	"sort"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Pos is a byte of some file in a Set. The zero Pos is nowhere.
type Pos uint32

// Text is a file's contents after the first two phases of translation: lines
// end in a line feed, trigraphs are replaced and continued lines are joined.
type Text struct {
	Data string
	// joins holds the offsets at which a continued line was joined to the one before.
	joins []int32
	// lines holds the offset of each line, once one was asked for.
	lines []int32
}

// NewText prepares the bytes of a file for the lexer.
func NewText(raw []byte) *Text {
	data, _, _ := transform.String(unicode.BOMOverride(transform.Nop), string(raw)) // which replaces what it cannot decode
	if strings.Contains(data, "\r") {
		data = strings.ReplaceAll(strings.ReplaceAll(data, "\r\n", "\n"), "\r", "\n")
	}
	if strings.Contains(data, "??") {
		data = strings.NewReplacer("??=", "#", "??/", `\`, "??'", "^", "??(", "[", "??)", "]",
			"??!", "|", "??<", "{", "??>", "}", "??-", "~").Replace(data)
	}
	text := &Text{Data: data}
	if strings.Contains(data, `\`) {
		text.joinLines()
	}
	return text
}

// joinLines allows blanks between the backslash and the end of the line, as clang does.
func (t *Text) joinLines() {
	var joined strings.Builder
	joined.Grow(len(t.Data))
	for rest, found := t.Data, true; found; {
		var before string
		before, rest, found = strings.Cut(rest, `\`)
		joined.WriteString(before)
		if next, ok := strings.CutPrefix(strings.TrimLeft(rest, " \t"), "\n"); ok {
			t.joins, rest = append(t.joins, int32(joined.Len())), next
		} else if found {
			joined.WriteByte('\\')
		}
	}
	t.Data = joined.String()
}

// lineAt returns the index of the line that holds an offset.
func (t *Text) lineAt(offset int) int {
	if t.lines == nil {
		t.lines = make([]int32, 1, strings.Count(t.Data, "\n")+len(t.joins)+1)
		for start := 0; ; {
			length := strings.IndexByte(t.Data[start:], '\n') + 1
			if length == 0 {
				break
			}
			start += length
			t.lines = append(t.lines, int32(start))
		}
		if len(t.joins) > 0 {
			t.lines = append(t.lines, t.joins...)
			slices.Sort(t.lines)
		}
	}
	next, _ := slices.BinarySearch(t.lines, int32(offset)+1)
	return next - 1
}

func (t *Text) line(index int) string {
	end := len(t.Data)
	if index+1 < len(t.lines) {
		end = int(t.lines[index+1])
	}
	return strings.TrimSuffix(t.Data[t.lines[index]:end], "\n")
}

// File is one inclusion of a Text.
type File struct {
	*Text
	Name string
	// Base is the position of the first byte.
	Base       Pos
	includedAt Pos
	marks      []lineMark
	// IsSystem drops the file's warnings.
	IsSystem bool
	// policy holds at the file's start, and is nil for the defaults.
	policy  *policy
	changes []change
}

// lineMark is a #line directive: the line with this index and those after it are renumbered.
type lineMark struct {
	index, number int
	name          string
}

// Renumber gives a number and a file name to the line after the one that holds pos.
func (f *File) Renumber(pos Pos, number int, name string) {
	f.marks = append(f.marks, lineMark{f.lineAt(int(pos-f.Base)) + 1, number, name})
}

// Set gives each file of a translation unit its own range of positions.
type Set struct {
	files []*File
	size  int
	// policy holds where the preprocessor has got to.
	policy *policy
}

// Add adds a file. The caller keeps Size well below 1<<32.
func (s *Set) Add(name string, text *Text, includedAt Pos) *File {
	file := &File{Text: text, Name: name, Base: Pos(s.size + 1), includedAt: includedAt, policy: s.policy}
	s.files = append(s.files, file)
	s.size += len(text.Data) + 1
	return file
}

// Size is the number of bytes in all files, each counted as often as it is included.
func (s *Set) Size() int { return s.size }

// Position is a Pos as people know it. Lines and columns count from 1.
type Position struct {
	Name         string
	Line, Column int
	// Text is the whole line.
	Text       string
	includedAt Pos
}

func (s *Set) fileAt(pos Pos) *File {
	return s.files[sort.Search(len(s.files), func(i int) bool { return s.files[i].Base > pos })-1]
}

// Position resolves a Pos that is not zero.
func (s *Set) Position(pos Pos) Position {
	file := s.fileAt(pos)
	offset := int(pos - file.Base)
	index := file.lineAt(offset)
	position := Position{file.Name, index + 1, offset - int(file.lines[index]) + 1, file.line(index), file.includedAt}
	if n := sort.Search(len(file.marks), func(i int) bool { return file.marks[i].index > index }); n > 0 {
		mark := file.marks[n-1]
		position.Name, position.Line = mark.name, mark.number+index-mark.index
	}
	return position
}
