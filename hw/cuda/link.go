package cuda

import (
	"bytes"
	"slices"
	"unsafe"

	"gocl/hw/stream"
	"gocl/internal/dynlib"
)

// The driver compiles a module's functions as one program, which gives the best code, but takes time that
// grows much faster than their number: 40 s for the 150 of one of LuxCore's kernels. Its linker compiles
// them one by one, in 3 s. So that serves for modules beyond both of these limits.
const (
	manyFunctions = 64
	muchCode      = 1 << 20
)

// linker is the part of the API for that.
type linker struct {
	createLink, addToLink, completeLink, destroyLink stream.Function
}

func linkerFunctions(so *dynlib.Library) linker {
	return linker{so.Optional("cuLinkCreate_v2"), so.Optional("cuLinkAddData_v2"), so.Optional("cuLinkComplete"), so.Optional("cuLinkDestroy")}
}

// linkIfHuge returns machine code for a huge module's text, which ends in a zero. It returns the text
// of any other, and leaves it to the usual way to explain a failure.
func (g *gpu) linkIfHuge(c *stream.Context, text []byte) []byte {
	const inputPTX = 1
	var state uintptr
	if len(text) < muchCode || bytes.Count(text, []byte("\n.func ")) < manyFunctions || g.createLink.Address == 0 ||
		c.Call(&g.createLink, 0, 0, 0, uintptr(unsafe.Pointer(&state))) != nil {
		return text
	}
	defer func() { _ = c.Call(&g.destroyLink, state) }() // it fails only for a bad handle
	var code *byte
	var size uint64
	if c.Call(&g.addToLink, state, inputPTX, uintptr(unsafe.Pointer(&text[0])), uintptr(len(text)), 0, 0, 0, 0) != nil ||
		c.Call(&g.completeLink, state, uintptr(unsafe.Pointer(&code)), uintptr(unsafe.Pointer(&size))) != nil {
		return text
	}
	return slices.Clone(unsafe.Slice(code, size))
}
