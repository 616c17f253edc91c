package hw

import (
	"testing"

	"gocl/internal/settings"
)

func TestLimitMemory(t *testing.T) {
	const mebibyte = 1 << 20
	for setting, want := range map[string][2]uint64{
		"": {1024, 400}, "4096": {1024, 400}, "1000": {1000, 400}, "512": {512, 256}, "1": {}, "2G": {},
	} {
		t.Setenv(settings.Memory.Name, setting)
		info := Info{MemoryBytes: 1024 * mebibyte, MaxAllocation: 400 * mebibyte}
		err := info.LimitMemory()
		got := [2]uint64{info.MemoryBytes / mebibyte, info.MaxAllocation / mebibyte}
		if refused := want[0] == 0; (err != nil) != refused || !refused && got != want {
			t.Errorf("%q: got %v MiB and %v, want %v", setting, got, err, want)
		}
	}
}
