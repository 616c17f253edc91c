// Package cl is OpenCL in plain Go: the objects and rules behind libgocl.so,
// which Go programs can use directly, with no loader.
//
// Start from [Default], make a [Context] and a [Queue], and see the example.
// Names follow the specification: CL_MEM_READ_ONLY is [MemReadOnly], and
// clEnqueueFillBuffer is [Queue.Fill]. Each error is an [Error], which holds
// the specification's [Code] and says which argument broke which rule.
//
// Objects are counted as in C, because they own memory that the collector does
// not see: call [Object.Release] on each that you create. All methods are safe
// for concurrent use, except those that set a [Kernel]'s arguments.
//
// # Queries
//
// An Info method returns the Go type that matches the query's C type: string,
// bool, float32, int32, uint32, uint64 (also for size_t and bit fields), unsafe.Pointer,
// [Format], a pointer to an object, which may be nil, or a slice of byte,
// uint32, uint64, string, []byte, [NameVersion], *[Device] or *[Queue].
// [Query] asserts the type.
//
// # Bindings
//
// A nil object as an argument gives the code for an invalid one, so a binding
// may pass on a bad handle as nil. [Object.SetHandle] and [OnDestroy] tie a
// handle's life to its object's.
package cl

// Query returns the answer to an Info query as a T.
func Query[T any](object interface{ Info(uint32) (any, error) }, param uint32) (T, error) {
	value, err := object.Info(param)
	typed, ok := value.(T)
	if err == nil && !ok {
		err = Errorf(InvalidValue, "query %#x gives a %T, not a %T", param, value, typed)
	}
	return typed, err
}
