package link

import (
	"errors"
	"fmt"
	"gocl/compiler/ir"
)

// Place starts a line of the log.
func Place(m *ir.Module, pos ir.Pos) string {
	if pos.Line == 0 || int(pos.File) >= len(m.Files) {
		return ""
	}
	return fmt.Sprintf("%s:%d:%d: ", m.Files[pos.File], pos.Line, pos.Column)
}

// Problems gathers the first errors of a step as lines of the log.
type Problems struct {
	log   []byte
	count int
}

// Add takes what Place returned, or nothing.
func (p *Problems) Add(place, format string, args ...any) {
	const shown = 20
	if p.count++; p.count <= shown {
		p.log = fmt.Appendf(p.log, "%serror: %s\n", place, fmt.Sprintf(format, args...))
	}
}

// Err returns the log, or nil.
func (p *Problems) Err() error {
	if p.count == 0 {
		return nil
	}
	return errors.New(string(p.log))
}
