package sampler

import (
	_ "embed"
	"math/rand/v2"
)

// Source holds kernels to run. Each takes an output of Items words, which
// starts as zeros, then Input, then ScratchBytes of local memory.
//
//go:embed kernels.cl
var Source string

// How the kernels of Source are built and launched. The groups end in a partial
// sub-group on every GPU.
const (
	Options      = "-cl-std=CL3.0 -cl-fp32-correctly-rounded-divide-sqrt"
	GroupSize    = 80
	Items        = 12 * GroupSize
	ScratchBytes = 4 * GroupSize
)

// Input returns the kernels' input, the same each time.
func Input() []uint32 {
	random, words := rand.New(rand.NewPCG(1, 2)), make([]uint32, 1024)
	for i := range words {
		words[i] = random.Uint32()
	}
	return words
}
