package builtins

import (
	"embed"
	"io/fs"
	"slices"
	"strings"
	"sync"
)

//go:embed lib/*.cl
var libraryFiles embed.FS

// unit is one top-level declaration of a file in lib.
type unit struct {
	name, text string
	file       string
	line       int
	// nameAt is the offset of the name in the text.
	nameAt int
}

type unitIndex struct{ definitions, helpers map[string][]*unit }

var units = sync.OnceValue(func() unitIndex {
	index := unitIndex{make(map[string][]*unit, 256), make(map[string][]*unit, 256)}
	files, _ := fs.Glob(libraryFiles, "lib/*.cl") // the pattern is well formed, and embedded files always read
	for _, file := range files {
		text, _ := libraryFiles.ReadFile(file)
		index.add(file, string(text))
	}
	return index
})

func (index unitIndex) add(file, text string) {
	var last *unit
	offset, number := 0, 0
	for line := range strings.Lines(text) {
		number++
		if isIdentifierByte(line[0]) || strings.HasPrefix(line, "#define ") {
			if last != nil {
				last.text = last.text[:len(last.text)-len(text[offset:])]
			}
			last = &unit{text: text[offset:], file: file, line: number}
			last.name, last.nameAt = declaredName(line)
			table := index.definitions
			if line[0] == '#' || strings.HasPrefix(line, "static ") || strings.HasPrefix(line, "typedef ") {
				table = index.helpers
			}
			table[last.name] = append(table[last.name], last)
		}
		offset += len(line)
	}
}

// declaredName finds the name in the first line of a unit.
func declaredName(line string) (name string, start int) {
	if rest, ok := strings.CutPrefix(line, "#define "); ok {
		return identifierAt(rest), len(line) - len(rest)
	}
	end := strings.IndexAny(line, "([={;\n")
	if strings.HasPrefix(line, "typedef ") && strings.HasSuffix(line, ";\n") {
		end = len(line) - len(";\n")
	}
	head := strings.TrimRight(line[:end], " ")
	start = strings.LastIndexAny(head, " *") + 1
	return head[start:], start
}

func isIdentifierByte(c byte) bool {
	return c|0x20 >= 'a' && c|0x20 <= 'z' || c == '_' || c >= '0' && c <= '9'
}

func identifierAt(text string) string {
	end := 0
	for end < len(text) && isIdentifierByte(text[end]) {
		end++
	}
	return text[:end]
}

// match is a definition, and what its wildcards stand for.
type match struct {
	unit *unit
	// number and image are the zero Type if no wildcard names them.
	number, image Type
	operation     string
}

// findDefinition returns the best definition of an overload.
func findDefinition(name string, params []Type) (match, bool) {
	definitions, operation := units().definitions[name], ""
	if definitions == nil {
		last := strings.LastIndexByte(name, '_') + 1
		definitions, operation = units().definitions[name[:last]+"OP"], name[last:]
	}
	var best match
	for _, u := range definitions {
		m := match{unit: u, operation: operation}
		if m.bind(params) && (best.unit == nil || m.number == Type{}) {
			best = m
		}
	}
	return best, best.unit != nil
}

func (m *match) bind(params []Type) bool {
	list, _, _ := strings.Cut(m.unit.text[m.unit.nameAt+len(m.unit.name)+1:], ")")
	if list == "void" {
		return len(params) == 0
	}
	for declaration := range strings.SplitSeq(list, ",") {
		if len(params) == 0 || !m.bindParameter(declaration, params[0]) {
			return false
		}
		params = params[1:]
	}
	return len(params) == 0
}

func (m *match) bindParameter(declaration string, t Type) bool {
	spelling, _, isPointer := strings.Cut(declaration, "*")
	if !isPointer {
		spelling = spelling[:strings.LastIndexByte(spelling, ' ')]
	}
	space, base := 0, ""
	for word := range strings.FieldsSeq(spelling) {
		space, base = max(space, slices.Index(spaceNames[:], word)), word
	}
	if isPointer != t.Pointer || space != int(t.Space) {
		return false
	}
	switch base {
	case "IMAGE":
		m.image = t
		return t.Kind == Image
	case "T", "Tn":
		return m.bindNumber(t, base == "Tn") && (t.Kind.isInt() || t.Kind.isFloat())
	case "F", "Fn":
		return m.bindNumber(t, base == "Fn") && (t.Kind == Float || t.Kind == Double)
	case "I":
		return m.bindNumber(t, false) && t.Kind.isInt()
	case "size_t":
		base = "ulong"
	}
	return base == t.baseName()
}

func (m *match) bindNumber(t Type, anyLanes bool) bool {
	if m.number == (Type{}) {
		m.number = Vector(t.Kind, int(t.Lanes))
	}
	return t.Kind == m.number.Kind && (t.Lanes == 1 && !anyLanes || t.Lanes == m.number.Lanes && anyLanes)
}
