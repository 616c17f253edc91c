package builtins_test

import (
	"os"
	"testing"

	"gocl/internal/kerneltest"
	"gocl/internal/oracle"
)

func TestClocksNeverGoBack(t *testing.T) {
	source, err := os.ReadFile("testdata/clock.cl")
	if err != nil {
		t.Fatal(err)
	}
	const items = 40
	kerneltest.Each(t, func(d *kerneltest.Device) {
		for _, p := range []kerneltest.Program{d.Build(string(source), latest), d.BuildIL(oracle.Clang(d.T, string(source), "-O1"), "")} {
			times := make([][3][2]uint64, items)
			p.Run("k", kerneltest.Items(items, items), times)
			for item, clocks := range times {
				for scope, pair := range clocks {
					if pair[0] == 0 || pair[1] <= pair[0] {
						d.Fatalf("item %d: clock %d read %d and then %d", item, scope, pair[0], pair[1])
					}
				}
			}
		}
	})
}
