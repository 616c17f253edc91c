package llvm

import (
	"errors"
	"testing"

	"gocl/compiler/comgr"
	"gocl/compiler/internal/sampler"
	"gocl/target"
)

func TestEveryOperationCompiles(t *testing.T) {
	if err := comgr.Available(); err != nil {
		t.Skip(err)
	}
	for _, family := range []string{"gfx90a", "gfx1030", "gfx942", "gfx1100"} {
		t.Run(family, func(t *testing.T) {
			_, err := Compile(sampler.Kernel(), target.AMD(family), target.Variant{})
			if errors.Is(err, comgr.ErrUnknownFamily) {
				t.Skip(err)
			}
			if err != nil {
				t.Fatal(err)
			}
		})
	}
}
