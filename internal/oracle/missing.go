package oracle

import (
	"os"
	"os/exec"
	"testing"
)

// required is the environment variable by which .ci/run says that it has installed every tool.
const required = "REQUIRE_TEST_TOOLS"

// Missing ends a test that lacks a program, library or header which .ci/run installs.
// It skips the test, but in CI it fails it, or a broken installation would pass unseen.
func Missing(t testing.TB, format string, args ...any) {
	t.Helper()
	if os.Getenv(required) != "" {
		t.Fatalf(format+", and "+required+" is set", args...)
	}
	t.Skipf(format, args...)
}

// MissingFromConda is Missing for what .ci/run installs only on a machine that has micromamba.
func MissingFromConda(t testing.TB, format string, args ...any) {
	t.Helper()
	if _, err := exec.LookPath("micromamba"); err != nil {
		t.Skipf(format, args...)
	}
	Missing(t, format, args...)
}

// Tool returns the path of a program on PATH. If there is none, it is Missing.
func Tool(t testing.TB, name, fromPackage string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, "%s is not installed (package %s)", name, fromPackage)
	}
	return path
}

// File returns its path if a file exists. If not, it is Missing.
func File(t testing.TB, path, fromPackage string) string {
	t.Helper()
	if _, err := os.Stat(path); err != nil {
		Missing(t, "%s is not installed (package %s)", path, fromPackage)
	}
	return path
}
