package source

import "strings"

// maxNumberedLine keeps a wild #line from making a huge text.
const maxNumberedLine = 1 << 20

// Texts returns the text under each of some names, with every line where a Position says that it is.
func (s *Set) Texts(names []string) []string {
	lines := map[string][]string{}
	for _, file := range s.files {
		file.lineAt(0)
		for _, start := range file.lines {
			if at := s.Position(file.Base + Pos(start)); at.Text != "" && at.Line > 0 && at.Line <= maxNumberedLine {
				known := lines[at.Name]
				known = append(known, make([]string, max(at.Line-len(known), 0))...)
				known[at.Line-1], lines[at.Name] = at.Text, known
			}
		}
	}
	texts := make([]string, len(names))
	for i, name := range names {
		texts[i] = strings.Join(lines[name], "\n") + "\n"
	}
	return texts
}
