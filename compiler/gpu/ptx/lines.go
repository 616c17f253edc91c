package ptx

import (
	"fmt"
	"strings"

	"gocl/compiler/ir"
)

// locate tells NVIDIA's profiler and sanitizer which line the code that follows is for.
func (e *emitter) locate(pos ir.Pos) {
	if e.hasLines && pos.Line != 0 && (pos.Line != e.line.Line || pos.File != e.line.File) {
		e.code, e.line = fmt.Appendf(e.code, ".loc %d %d %d\n", int(pos.File)+1, pos.Line, pos.Column), pos
	}
}

// AppendFiles completes the code of a kernel that was built with -g with the names of its module's files.
func AppendFiles(code []byte, files []string) []byte {
	printable := func(r rune) rune {
		if r < ' ' || r > '~' || r == '"' || r == '\\' {
			return '_'
		}
		return r
	}
	for i, name := range files {
		code = fmt.Appendf(code, ".file %d \"%s\"\n", i+1, strings.Map(printable, name))
	}
	return code
}
