package hip

import (
	"os"
	"path/filepath"
	"testing"
)

func TestEitherDeviceFileServes(t *testing.T) {
	for name, want := range map[string]bool{"kfd": true, "dxg": true, "null": false} {
		folder := t.TempDir()
		if err := os.WriteFile(filepath.Join(folder, name), nil, 0o600); err != nil {
			t.Fatal(err)
		}
		if err := checkKernelDriver(folder); (err == nil) != want {
			t.Errorf("with only %s: %v", name, err)
		}
	}
}
