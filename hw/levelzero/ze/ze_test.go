package ze

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gocl/internal/oracle"
)

type unsafeOnly struct{}

func (unsafeOnly) Import(string) (*types.Package, error) { return types.Unsafe, nil }

func snake(name string) string {
	name = regexp.MustCompile(`([a-z])([A-Z])`).ReplaceAllString(name, "${1}_$2")
	return regexp.MustCompile(`([A-Z])([A-Z][a-z])`).ReplaceAllString(name, "${1}_$2")
}

func member(name string) string {
	name = strings.NewReplacer("UUID", "uuid", "ID", "Id", "IP", "ip").Replace(name)
	return strings.ToLower(name[:1]) + name[1:]
}

// assertions turns all that a file declares into C that compiles only if the header agrees.
func assertions(t *testing.T, file string) string {
	files := token.NewFileSet()
	syntax, err := parser.ParseFile(files, file, nil, 0)
	if err != nil {
		t.Fatal(err)
	}
	pkg, err := (&types.Config{Importer: unsafeOnly{}}).Check("ze", files, []*ast.File{syntax}, nil)
	if err != nil {
		t.Fatal(err)
	}
	var c strings.Builder
	sizes := types.SizesFor("gc", "amd64")
	for _, name := range pkg.Scope().Names() {
		object := pkg.Scope().Lookup(name)
		if constant, ok := object.(*types.Const); ok {
			fmt.Fprintf(&c, "SAME(%s, %s);\n", strings.Replace("ZE_"+strings.ToUpper(snake(name)), "ZE_LOADER_", "ZEL_", 1), constant.Val())
			continue
		}
		structure, cName := object.Type().Underlying().(*types.Struct), "ze_"+strings.ToLower(snake(name))+"_t"
		fmt.Fprintf(&c, "SAME(sizeof(%s), %d);\n", cName, sizes.Sizeof(structure))
		fields := slices.Collect(structure.Fields())
		for i, offset := range sizes.Offsetsof(fields) {
			fmt.Fprintf(&c, "SAME(offsetof(%[1]s, %[2]s), %[3]d); SAME(sizeof ((%[1]s *)0)->%[2]s, %[4]d);\n",
				cName, member(fields[i].Name()), offset, sizes.Sizeof(fields[i].Type()))
		}
	}
	return c.String()
}

func compile(body string) ([]byte, error) {
	cc := exec.Command("cc", "-fsyntax-only", "-xc", "-")
	cc.Stdin = strings.NewReader("#include <stddef.h>\n#include <stdbool.h>\n#include <level_zero/loader/ze_loader.h>\n" +
		"#define SAME(a, b) _Static_assert((a) == (b), #a)\n" + body)
	return cc.CombinedOutput()
}

func TestDeclarationsMatchTheHeader(t *testing.T) {
	for file, needs := range map[string]string{"ze.go": "ZE_API_VERSION_1_4", "image.go": "ZE_API_VERSION_1_4", "newer.go": "ZE_API_VERSION_1_7"} {
		t.Run(file, func(t *testing.T) {
			oracle.File(t, "/usr/include/level_zero/ze_api.h", "libze-dev")
			if _, err := compile("int version = " + needs + ";"); err != nil {
				t.Skipf("no header has %s: put a newer one on CPATH", needs)
			}
			if out, err := compile(assertions(t, file)); err != nil {
				t.Errorf("%v\n%s", err, out)
			}
		})
	}
}
