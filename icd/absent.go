package icd

import "gocl/cl"

// These are the core's optional features that no device has.

func clSetProgramReleaseCallback(*cl.Program, callback, uintptr) error {
	return cl.Absent("destructors of program-scope variables")
}
