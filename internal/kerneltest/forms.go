package kerneltest

import (
	"testing"

	"gocl/internal/oracle"
)

// EachForm is Each for a program of OpenCL C 2.0, built from its source and from clang's SPIR-V.
func EachForm(t *testing.T, source string, test func(*Device, Program)) {
	const options = "-cl-std=CL2.0"
	t.Run("source", func(t *testing.T) { Each(t, func(d *Device) { test(d, d.Build(source, options+" -g")) }) })
	t.Run("SPIR-V", func(t *testing.T) {
		module := oracle.Clang(t, source, options, "-O0", "-Xclang", "-no-opaque-pointers")
		Each(t, func(d *Device) { test(d, d.BuildIL(module, "")) })
	})
}
