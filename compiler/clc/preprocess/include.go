package preprocess

import (
	"cmp"
	"crypto/sha256"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gocl/compiler/clc/source"
	"gocl/compiler/clc/token"
)

// File is a path on which a compilation depends.
type File struct {
	Path  string
	Found bool
	// Sum is the digest of the bytes that were read.
	Sum [sha256.Size]byte
}

// includes is the preprocessor's knowledge of other files.
type includes struct {
	// byPath holds nil for a path that was tried in vain.
	byPath, embedded map[string]*header
	// byContent finds the candidates for a file that is reached by another path.
	byContent map[[sha256.Size]byte][]*header
	files     []File
	count     int
}

// header is a file that may be included.
type header struct {
	path       string
	text       *source.Text
	isEmbedded bool
	info       os.FileInfo
	once, seen bool
}

// headerName is the operand of an #include.
type headerName struct {
	pos    source.Pos
	path   string
	quoted bool
}

// Files lists each path that was tried so far, once, in order.
func (p *Preprocessor) Files() []File { return p.files }

func (p *Preprocessor) include(at token.Token) {
	name, ok := p.headerName()
	if !ok {
		p.log.Errorf(at.Pos, `#include needs "FILENAME" or <FILENAME>`)
		return
	}
	found := p.find(name, at.Is("include_next"))
	switch {
	case found == nil:
		p.log.Fatalf(name.pos, "'%s' file not found", name.path)
	case p.file.depth == maxIncludeDepth:
		p.log.Fatalf(name.pos, "#include is nested more than %d deep", maxIncludeDepth)
	case found.once || found.seen && at.Is("import"):
	default:
		found.seen, found.once = true, at.Is("import")
		p.checkSize(name.pos, len(found.text.Data))
		p.open(found.path, found.text, found, name.pos)
	}
}

func (p *Preprocessor) headerName() (name headerName, ok bool) {
	if l := &p.file.lexer; len(p.frames) == 0 && l.inDirective {
		l.skipSpace()
		// What stands between written angle brackets is not made of tokens.
		if path, _, closed := strings.Cut(l.restOfLine(), ">"); closed && l.peek(0) == '<' {
			name = headerName{pos: l.pos(), path: path[1:]}
			l.at += len(path) + 1
			return name, true
		}
	}
	first := p.expanded()
	if first.Kind == token.StringLiteral {
		return headerName{first.Pos, unwrap(first.Name.Text), true}, true
	}
	var tokens []token.Token
	for t := first; t.Kind != token.EOF && first.Kind == token.Lt; tokens = append(tokens, t) {
		if t = p.expanded(); t.Kind == token.Gt {
			return headerName{pos: first.Pos, path: spell(tokens, strings.Clone)}, true
		}
		p.checkHeld(t.Pos, len(tokens))
	}
	return name, false
}

// find searches the includer's folder for a quoted name, then the embedded
// headers, the -I folders and, as other implementations do, the working folder.
// With next, it takes up the search after the place of the current file.
func (p *Preprocessor) find(name headerName, next bool) *header {
	if p.count++; p.count > maxIncludes {
		p.log.Fatalf(name.pos, "the limit of %d includes is exceeded", maxIncludes)
	}
	if p.byPath == nil {
		p.byPath, p.embedded, p.byContent = map[string]*header{}, map[string]*header{}, map[[sha256.Size]byte][]*header{}
	}
	if next && p.file.origin != nil {
		after := slices.IndexFunc(p.config.IncludeDirs, func(folder string) bool {
			return strings.HasPrefix(p.file.origin.path, inFolder(folder, ""))
		})
		return p.findInFolders(name, p.config.IncludeDirs[after+1:])
	}
	var found *header
	if name.quoted && !filepath.IsAbs(name.path) {
		from := cmp.Or(p.file.origin, &header{path: p.baseName})
		if folder, _ := filepath.Split(from.path); from.isEmbedded {
			found = p.findEmbedded(filepath.Clean(folder + name.path))
		} else if folder != "" || p.file.origin != nil { // a program's text is in no folder
			found = p.findFile(name.pos, folder+name.path)
		}
	}
	if found == nil {
		found = p.findEmbedded(name.path)
	}
	if found == nil {
		found = p.findInFolders(name, p.config.IncludeDirs)
	}
	if found == nil {
		found = p.findFile(name.pos, name.path)
	}
	return found
}

// inFolder is not filepath.Join, which would take ".." back across a symbolic link.
func inFolder(folder, path string) string { return strings.TrimSuffix(folder, "/") + "/" + path }

func (p *Preprocessor) findInFolders(name headerName, folders []string) (found *header) {
	for _, folder := range folders {
		if found == nil && folder != "" && !filepath.IsAbs(name.path) {
			found = p.findFile(name.pos, inFolder(folder, name.path))
		}
	}
	return found
}

func (p *Preprocessor) findEmbedded(name string) *header {
	for _, path := range [...]string{name, filepath.Clean(name), "./" + name} {
		if data, ok := p.config.Headers[path]; ok {
			if p.embedded[path] == nil {
				p.embedded[path] = &header{path: path, text: source.NewText(data), isEmbedded: true}
			}
			return p.embedded[path]
		}
	}
	return nil
}

func (p *Preprocessor) findFile(pos source.Pos, path string) *header {
	h, tried := p.byPath[path]
	if tried {
		return h
	}
	file := File{Path: strings.Clone(path)}
	// A device or a pipe might never end.
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		p.checkSize(pos, int(info.Size()))
		data, err := os.ReadFile(path)
		if err != nil {
			p.log.Fatalf(pos, "%v", err)
		}
		file.Found, file.Sum = true, sha256.Sum256(data)
		alike := p.byContent[file.Sum]
		if i := slices.IndexFunc(alike, func(other *header) bool { return os.SameFile(info, other.info) }); i >= 0 {
			h = alike[i]
		} else {
			h = &header{path: path, text: source.NewText(data), info: info}
			p.byContent[file.Sum] = append(alike, h)
		}
	}
	p.byPath[path], p.files = h, append(p.files, file)
	return h
}
