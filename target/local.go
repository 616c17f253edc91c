package target

// LocalBytesTaken returns how much of the device's local memory a kernel's arguments cannot have, when its
// own variables need so many bytes. Intel's driver gives the arguments a whole number of KiB.
func (t *Target) LocalBytesTaken(k *Kernel, variables int) int {
	if t.ISA == SPIRV && k.HasLocalArgs() {
		return AlignUp(variables, 1<<10)
	}
	return variables
}
