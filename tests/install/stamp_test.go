package install

import (
	"os"
	"path/filepath"
	"testing"

	"gocl/tests/harness"
)

// The stamp keys the build cache, so one that misses a change lets stale code run.
func TestStampFollowsWhatTheCompilerIsMadeOf(t *testing.T) {
	checkout, root := harness.Checkout(), t.TempDir()
	for _, name := range []string{"go.mod", "go.sum", "compiler", "target", "internal", "cl"} {
		harness.Run(t, "cp", "-r", filepath.Join(checkout, name), root)
	}
	stampOf := func(dir string) string {
		return harness.Run(t, "env", "-C", dir, filepath.Join(checkout, "scripts/compiler-stamp"))
	}
	last := stampOf(root)
	if original := stampOf(checkout); original != last {
		t.Errorf("the stamp is %s, and in a copy %s", original, last)
	}
	for pattern, counts := range map[string]bool{
		"internal/wire/wire.go":      true,
		"compiler/builtins/lib/*.cl": true,
		"target/*/*.yaml":            true,
		"compiler/*_test.go":         false,
		"cl/kernel.go":               false,
	} {
		paths, _ := filepath.Glob(filepath.Join(root, pattern))
		if paths == nil {
			t.Fatalf("there is no %s", pattern)
		}
		text, _ := os.ReadFile(paths[0])
		os.WriteFile(paths[0], append(text, '\n'), 0o600)
		stamp := stampOf(root)
		if (stamp != last) != counts {
			t.Errorf("an edit of %s changes the stamp: %t", pattern, !counts)
		}
		last = stamp
	}
}
