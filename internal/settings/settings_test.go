package settings

import (
	"os"
	"regexp"
	"slices"
	"testing"
)

func TestManualListsEverySetting(t *testing.T) {
	manual, err := os.ReadFile("../../docs/settings.md")
	if err != nil {
		t.Fatal(err)
	}
	var documented, declared []string
	for _, row := range regexp.MustCompile("(?m)^\\| `(GOCL_\\w+)`").FindAllSubmatch(manual, -1) {
		documented = append(documented, string(row[1]))
	}
	for _, s := range All {
		declared = append(declared, s.Name)
	}
	if !slices.Equal(slices.Sorted(slices.Values(documented)), slices.Sorted(slices.Values(declared))) {
		t.Errorf("docs/settings.md has %v, and the code has %v", documented, declared)
	}
}
