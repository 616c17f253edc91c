package compiler_test

import (
	"bytes"
	"path/filepath"
	"testing"

	"gocl/compiler"
	"gocl/compiler/options"
	"gocl/internal/settings"
	"gocl/target"
)

func TestAWinnerServesOnlyItsOwnVariantInALaterRun(t *testing.T) {
	t.Setenv(settings.Cache.Name, filepath.Join(t.TempDir(), "cache"))
	newRun := func() *compiler.Kernel {
		source := compiler.Source{Text: []byte("kernel void k(global int *a) { a[get_global_id(0)] *= 3; }")}
		program, err := compiler.Build(source, options.Options{}, target.X86(target.AVX2))
		if err != nil {
			t.Fatal(err)
		}
		return program.Kernels[0]
	}
	first, usual := newRun(), target.Variant{GroupSize: [3]uint32{64, 1, 1}}
	tuned, other := usual, usual
	tuned.Tuning.Width, other.DistinctBuffers = 1, true
	rival, err := first.Rival(tuned)
	if err != nil || first.Winner(usual) != nil {
		t.Fatalf("a rival that has not won was kept, or failed: %v", err)
	}
	first.KeepWinner(rival)
	later := newRun()
	if got := later.Winner(usual); got == nil || got.Variant != tuned || got.Kernel != later.Kernel || !bytes.Equal(got.Code, rival.Code) {
		t.Errorf("the winner came back as %+v", got)
	}
	if later.Winner(other) != nil {
		t.Error("the winner serves a variant with other promises")
	}
}
