package intel

import (
	"slices"
	"testing"
)

func TestEveryProductIsFoundByEachOfItsKeys(t *testing.T) {
	for _, p := range Products() {
		found := []*Product{ByName(p.Family), ByIP(p.IP), ByIP(p.IP + 1)}
		for _, alias := range p.Aliases {
			found = append(found, ByName(alias))
		}
		for _, id := range p.Devices {
			found = append(found, ByDevice(id))
		}
		if slices.ContainsFunc(found, func(other *Product) bool { return other != p }) {
			t.Errorf("a key of %s leads elsewhere", p.Family)
		}
		if p.Number == 0 || p.Core == 0 || p.LocalKiB == 0 || len(p.Devices) == 0 {
			t.Errorf("%+v is incomplete", p)
		}
	}
}

func TestCompatibilityHoldsForReleasedSteppings(t *testing.T) {
	if got := MakeIP(12, 56, 5).Compatible(); !slices.Equal(got, []IP{0x030dc008}) {
		t.Errorf("12.56.5 runs %v", got)
	}
	for _, ip := range []IP{MakeIP(12, 56, 0), MakeIP(12, 55, 8), MakeIP(99, 0, 0)} {
		if got := ip.Compatible(); got != nil {
			t.Errorf("%v runs %v", ip, got)
		}
	}
}
