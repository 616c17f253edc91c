package intel

func (ip IP) is(architecture, release int) bool {
	return ip.Architecture() == architecture && ip.Release() == release
}

func (ip IP) isPonteVecchio() bool { return ip.is(12, 60) || ip.is(12, 61) }

// isAtom is true of Apollo, Gemini and Elkhart Lake, and of Lakefield.
func (ip IP) isAtom() bool { return ip.is(9, 3) || ip.is(9, 4) || ip.is(11, 1) || ip.is(11, 2) }

// HasSIMD8 reports whether the GPU runs sub-groups of 8. Ponte Vecchio, and all from Xe2 on, start at 16.
func (ip IP) HasSIMD8() bool { return ip.Architecture() < 20 && !ip.isPonteVecchio() }

// HasWideOffsets reports whether all code reaches buffers by 64-bit addresses. On the
// other GPUs, the driver's own kernels cannot reach past 4 GiB.
func (ip IP) HasWideOffsets() bool { return ip.Architecture() >= 20 || ip.isPonteVecchio() }

// ThreadsProgress reports whether Intel promises that a thread that spins starves no other.
func (ip IP) ThreadsProgress() bool {
	return ip.Architecture() != 12 && !ip.isAtom() || ip.isPonteVecchio()
}

// HasInt64Atomics reports whether the GPU has atomics on 64 bits.
func (ip IP) HasInt64Atomics() bool { return !ip.isAtom() }

// HasDP4A reports whether the GPU has an instruction for the dot product of four bytes.
func (ip IP) HasDP4A() bool { return ip.Architecture() >= 12 }

// HasLocalBlocks reports whether a sub-group can move a block of local memory in one instruction.
func (ip IP) HasLocalBlocks() bool { return ip.Architecture() >= 12 }

// HasBFloat16 reports whether the GPU converts to bfloat16.
func (ip IP) HasBFloat16() bool { return ip.MatrixColumns() != 0 || ip.isPonteVecchio() }

// MatrixColumns returns the size of the sub-groups that the GPU's matrix engine serves, or zero if it has none.
func (ip IP) MatrixColumns() int {
	switch {
	case ip.Architecture() >= 20 || ip.is(12, 60):
		return 16
	case ip.is(12, 55) || ip.is(12, 56) || ip.is(12, 57) || ip.is(12, 74):
		return 8
	}
	return 0
}
