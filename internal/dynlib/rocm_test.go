package dynlib

import (
	"os"
	"path/filepath"
	"testing"
)

func TestROCmComesFromOneFolder(t *testing.T) {
	with := func(files ...string) string {
		folder := t.TempDir()
		for _, file := range files {
			if err := os.WriteFile(filepath.Join(folder, file), nil, 0o600); err != nil {
				t.Fatal(err)
			}
		}
		return folder
	}
	old, recent := with("libamdhip64.so.5", "libamd_comgr.so.2"), with("libamdhip64.so.7", "libamd_comgr.so.3")
	compiler, runtime := with("libamd_comgr.so.3"), with("libamdhip64.so.7")
	for i, c := range []struct {
		folders []string
		want    string
	}{
		{[]string{"", old, recent}, old}, {[]string{runtime, compiler, recent}, recent},
		{[]string{runtime, compiler}, compiler}, {[]string{with(), runtime}, ""},
	} {
		if got := chooseROCm(c.folders); got != c.want {
			t.Errorf("case %d: got %q, want %q", i, got, c.want)
		}
	}
	t.Setenv("ROCM_PATH", t.TempDir())
	if err := os.Symlink(old, filepath.Join(os.Getenv("ROCM_PATH"), "lib")); err != nil {
		t.Fatal(err)
	}
	t.Setenv("LD_LIBRARY_PATH", recent)
	for _, file := range append(ROCm(HIP), ROCm(Comgr)...) {
		if filepath.Dir(filepath.Dir(file)) != os.Getenv("ROCM_PATH") {
			t.Errorf("%s is not under ROCM_PATH", file)
		}
	}
}
