package intel

func (ip IP) isPonteVecchio() bool { return ip.Architecture() == 12 && ip.Release()/10 == 6 }

// HasSIMD8 reports whether the GPU runs sub-groups of 8. Ponte Vecchio, and all from Xe2 on, start at 16.
func (ip IP) HasSIMD8() bool { return ip.Architecture() < 20 && !ip.isPonteVecchio() }

// ThreadsProgress reports whether Intel promises that a thread that spins starves no other.
func (ip IP) ThreadsProgress() bool { return ip.Architecture() < 12 || ip.isPonteVecchio() }
