package binary

import (
	"gocl/internal/wire"
	"gocl/target"
)

// Native is all that the runtime needs to run an executable on one family. Its
// encoding follows the types of package target, and so may change with them.
type Native struct {
	Kernels []NativeKernel
	Segment *target.Segment
}

// NativeKernel is a kernel and its code.
type NativeKernel struct {
	Kernel target.Kernel
	// Images leave their Kernel nil.
	Images []target.Image
}

// Encode returns the bytes for Build.Native.
func (n *Native) Encode() []byte { return wire.Append(nil, n) }

// DecodeNative reads what this compiler's Encode wrote. The result points into data.
func DecodeNative(data []byte) (*Native, error) {
	n, err := wire.Decode[Native](data)
	if err != nil {
		return nil, errMalformed
	}
	return n, nil
}
