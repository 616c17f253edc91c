package target

import "slices"

// LocalBytesTaken returns how much of the device's local memory a kernel's arguments cannot have, when its
// own variables need so many bytes. Intel's driver gives the arguments a whole number of KiB.
func (t *Target) LocalBytesTaken(k *Kernel, variables int) int {
	if t.ISA == SPIRV && slices.ContainsFunc(k.Args, func(a Arg) bool { return a.Kind == LocalArg }) {
		return AlignUp(variables, 1<<10)
	}
	return variables
}
