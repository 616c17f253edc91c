package contain

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/sys/unix"
)

func TestPanicsAndFaultsBecomeErrors(t *testing.T) {
	page, err := unix.Mmap(-1, 0, 4096, unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
	if err != nil {
		t.Fatal(err)
	}
	defer unix.Munmap(page)
	var calls atomic.Int32
	err = Together(4, func() error {
		page[calls.Add(1)] = 1
		return nil
	})
	if err == nil || calls.Load() != 4 {
		t.Errorf("%d calls gave %v", calls.Load(), err)
	}

	ended := make(chan bool)
	fail := func() {
		defer func() { ended <- true }()
		panic("oops")
	}
	Go(fail)
	After(0, fail)
	<-ended
	<-ended
}

func TestTheLibraryStartsGoroutinesOnlyHere(t *testing.T) {
	const format = `{{if .Module}}{{if .Module.Main}}{{range .GoFiles}}{{$.Dir}}/{{.}}
{{end}}{{range .CgoFiles}}{{$.Dir}}/{{.}}
{{end}}{{end}}{{end}}`
	list, err := exec.Command("go", "list", "-deps", "-f", format, "gocl/cmd/libgocl").Output()
	if err != nil || len(list) == 0 {
		t.Fatal("listing the library's files:", err)
	}
	positions := token.NewFileSet()
	for path := range strings.Lines(string(list)) {
		if path = strings.TrimSpace(path); path == "" || filepath.Base(path) == "contain.go" {
			continue
		}
		file, err := parser.ParseFile(positions, path, nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		for node := range ast.Preorder(file) {
			if startsGoroutine(node) {
				t.Errorf("%s: a panic here would end the host", positions.Position(node.Pos()))
			}
		}
	}
}

func startsGoroutine(node ast.Node) bool {
	if selector, ok := node.(*ast.SelectorExpr); ok {
		owner, _ := selector.X.(*ast.Ident)
		name := selector.Sel.Name
		return (name == "Go" || name == "AfterFunc" || name == "SetFinalizer" || name == "AddCleanup") && owner.String() != "contain"
	}
	_, ok := node.(*ast.GoStmt)
	return ok
}
