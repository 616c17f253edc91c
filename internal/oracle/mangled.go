package oracle

import (
	"regexp"
	"testing"
)

var languageVersion = regexp.MustCompile(`!opencl\.ocl\.version = .*`)

// ClangMangled is Clang, but passes the source off as C++. In that the translator
// leaves the built-in functions as imports of their mangled names.
func ClangMangled(t testing.TB, source string, options ...string) []byte {
	t.Helper()
	clang := []string{"clang-15", "-target", "spir64", "-emit-llvm", "-o", "out"}
	text := output(t, run(t, "clang-15", ".cl", []byte(source), append(append(clang, "-S", "in.cl"), options...)...))
	text = languageVersion.ReplaceAll(text, []byte("!opencl.ocl.version = !{!99999}\n!99999 = !{i32 2, i32 1}"))
	bitcode := output(t, run(t, "clang-15", ".ll", text, append(clang, "-c", "-Xclang", "-no-opaque-pointers", "in.ll")...))
	return output(t, run(t, "llvm-spirv-15", ".bc", bitcode, "llvm-spirv-15", "--spirv-ext=+all", "in.bc", "-o", "out"))
}
