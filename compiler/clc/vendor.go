package clc

import (
	"strconv"
	"strings"

	"gocl/target"
)

func (c *Config) isa() target.ISA {
	if c.Target == nil {
		return 0
	}
	return c.Target.ISA
}

// vendorMacro defines what kernels test to recognise the compiler of a GPU's maker.
// __CUDA_ARCH__, __NVPTX__ and __clang__ stay undefined: they would promise other languages' functions.
func (c *Config) vendorMacro(name string) (definition string, ok bool) {
	switch c.isa() {
	case target.PTX:
		return "120", name == "__NV_CL_C_VERSION"
	case target.AMDGPU:
		return amdMacro(c.Target, name)
	}
	return "", false
}

func amdMacro(t *target.Target, name string) (definition string, ok bool) {
	// The last two digits of a family are its minor version and stepping.
	generation := strings.ToUpper(t.Family[:len(t.Family)-2])
	switch name {
	case "__AMD__", "__AMDGPU__", "__AMDGCN__", "__" + t.Family + "__", "__" + generation + "__":
		return "1", true
	case "__AMDGCN_WAVEFRONT_SIZE", "__AMDGCN_WAVEFRONT_SIZE__":
		return strconv.Itoa(t.SubGroupSize), true
	case "__amdgcn_processor__":
		return strconv.Quote(t.Family), true
	}
	return "", false
}
