package compiler

import (
	"bytes"
	"debug/elf"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"gocl/internal/oracle"
	"gocl/target"
)

func TestPTXHasLinesOnlyUnderG(t *testing.T) {
	const source = "#line 1 \"a \\\"b\\\".cl\"\nkernel void k(global float *a) {\n a[0] = 1;\n a[1] = sin(a[2]);\n}"
	code := func(options string) []byte {
		return must(must(build(source, options, must(target.ForFamily("sm_90")))).Kernels[0].Image(target.Variant{})).Code
	}
	with := code("-g")
	if !bytes.Contains(with, []byte(".loc 1 2 ")) || !bytes.Contains(with, []byte(".loc 1 3 ")) || bytes.Contains(code(""), []byte(".loc ")) {
		t.Fatalf("under -g the code is\n%s", with)
	}
	if _, err := exec.LookPath("ptxas"); err != nil {
		oracle.MissingFromConda(t, "ptxas is not on PATH")
	}
	path := filepath.Join(t.TempDir(), "k.ptx")
	os.WriteFile(path, with, 0o600)
	if out, err := exec.Command("ptxas", "-lineinfo", "-arch=sm_90", "-o", path+".cubin", path).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	cubin := must(elf.Open(path + ".cubin"))
	defer cubin.Close()
	if lines := cubin.Section(".debug_line"); lines == nil || !bytes.Contains(must(lines.Data()), []byte(".cl")) {
		t.Error("the machine code has no table of lines")
	}
}
