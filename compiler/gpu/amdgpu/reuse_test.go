package amdgpu_test

import (
	"bytes"
	"strings"
	"testing"

	"gocl/compiler"
	"gocl/compiler/binary"
	"gocl/compiler/gpu/amdgpu/comgr"
	"gocl/compiler/options"
	"gocl/internal/oracle"
	"gocl/target"
)

func TestCodeOfAnotherROCmIsRebuilt(t *testing.T) {
	if err := comgr.Available(); err != nil {
		oracle.Missing(t, "%v", err)
	}
	t.Setenv("GOCL_CACHE", "off")
	on, source := target.AMD("gfx90a"), compiler.Source{Text: []byte("kernel void k(global int *p) { *p = 1; }")}
	saved := must(binary.Decode(bytes.Clone(must(compiler.Build(source, options.Options{}, on)).Binary())))
	isReused := func() bool { return must(compiler.Load(saved.Encode(), on)).Kernels[0].HasImage(target.Variant{}) }
	if !isReused() {
		t.Error("the code of this ROCm was not reused")
	}
	saved.Builds[0].Compiler = strings.Replace(saved.Builds[0].Compiler, comgr.Identity(), "comgr-1.0", 1)
	if isReused() {
		t.Error("the code of another ROCm was reused")
	}
}
