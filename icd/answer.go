package icd

import (
	"sync"
	"unsafe"

	"gocl/cl"
)

// An answer is the application's room for the result of a query.
type answer struct {
	size    uint64
	value   unsafe.Pointer
	sizeOut *uint64
}

func (c *call) answer() answer { return answer{uint64(c.word()), c.pointer(), (*uint64)(c.pointer())} }

// write takes the results of one of cl's Info methods.
func (a answer) write(value any, err error) error {
	if err != nil {
		return err
	}
	if binaries, ok := value.([][]byte); ok {
		return a.writeBinaries(binaries)
	}
	data, err := encode(value)
	if err == nil {
		err = a.announce(len(data))
	}
	if err == nil && a.value != nil {
		copy(unsafe.Slice((*byte)(a.value), len(data)), data)
	}
	return err
}

// announce reports the size of the result, and checks that there is room.
func (a answer) announce(size int) error {
	if a.value != nil && a.size < uint64(size) {
		return cl.Errorf(cl.InvalidValue, "param_value_size is %d, and the answer takes %d bytes", a.size, size)
	}
	store(a.sizeOut, uint64(size))
	return nil
}

// writeBinaries fills the buffers that the answer already points to.
func (a answer) writeBinaries(binaries [][]byte) error {
	if err := a.announce(len(binaries) * int(unsafe.Sizeof(a.value))); err != nil {
		return err
	}
	for i, buffer := range array((**byte)(a.value), uint32(len(binaries))) {
		if buffer != nil {
			copy(unsafe.Slice(buffer, len(binaries[i])), binaries[i])
		}
	}
	return nil
}

// encode returns a value as C has it.
func encode(value any) ([]byte, error) {
	switch v := value.(type) {
	case string:
		return append([]byte(v), 0), nil
	case bool:
		if v {
			return bytesOf[uint32](cl.True), nil
		}
		return bytesOf[uint32](cl.False), nil
	case uint32:
		return bytesOf(v), nil
	case float32:
		return bytesOf(v), nil
	case int32:
		return bytesOf(v), nil
	case uint64:
		return bytesOf(v), nil
	case unsafe.Pointer:
		return bytesOf(uintptr(v)), nil
	case cl.Format:
		return bytesOf(v), nil
	case []byte:
		return v, nil
	case []uint32:
		return bytesOf(v...), nil
	case []uint64:
		return bytesOf(v...), nil
	case cl.Properties:
		return bytesOf(v...), nil
	case []cl.NameVersion:
		return encodeNameVersions(v), nil
	case []string:
		return encodeStaticStrings(v), nil
	}
	return encodeObjects(value)
}

func encodeObjects(value any) ([]byte, error) {
	switch v := value.(type) {
	case *cl.Platform:
		return encodeHandles(v)
	case *cl.Device:
		return encodeHandles(v)
	case *cl.Context:
		return encodeHandles(v)
	case *cl.Queue:
		return encodeHandles(v)
	case *cl.Mem:
		return encodeHandles(v)
	case *cl.Program:
		return encodeHandles(v)
	case *cl.Kernel:
		return encodeHandles(v)
	case *cl.CommandBuffer:
		return encodeHandles(v)
	case []*cl.Device:
		return encodeHandles(v...)
	case []*cl.Queue:
		return encodeHandles(v...)
	}
	return nil, cl.Errorf(cl.OutOfHostMemory, "an answer of type %T has no C form", value)
}

func bytesOf[T any](values ...T) []byte { return cl.View[byte](cl.Slice(values)) }

func encodeHandles[T object](all ...T) ([]byte, error) {
	hs, err := handlesOf(all)
	return bytesOf(hs...), err
}

func handlesOf[T object](all []T) (hs []handle, err error) {
	hs = make([]handle, len(all))
	for i := 0; i < len(all) && err == nil; i++ {
		hs[i], err = handleOf(all[i])
	}
	return hs, err
}

func encodeNameVersions(all []cl.NameVersion) []byte {
	records := make([]struct {
		version uint32
		name    [cl.NameVersionMaxNameSize]byte
	}, len(all))
	for i, v := range all {
		records[i].version = v.Version
		copy(records[i].name[:cl.NameVersionMaxNameSize-1], v.Name)
	}
	return bytesOf(records...)
}

// staticStrings keeps alive the C strings that the application may hold for ever.
var staticStrings sync.Map

func encodeStaticStrings(all []string) []byte {
	addresses := make([]uintptr, len(all))
	for i, s := range all {
		first, _ := staticStrings.LoadOrStore(s, &append([]byte(s), 0)[0])
		addresses[i] = uintptr(unsafe.Pointer(first.(*byte)))
	}
	return bytesOf(addresses...)
}

// A listAnswer is the application's room for a list, and for its full length.
type listAnswer struct {
	capacity uint32
	first    unsafe.Pointer
	count    *uint32
}

func (c *call) listAnswer() listAnswer {
	return listAnswer{uint32(c.word()), c.pointer(), (*uint32)(c.pointer())}
}

// checkRoom refuses a list without room.
func (a listAnswer) checkRoom() error {
	if a.capacity == 0 && a.first != nil {
		return cl.Errorf(cl.InvalidValue, "num_entries is 0, but there is a list to fill")
	}
	return nil
}

// checkUse is checkRoom for a call that must ask for something.
func (a listAnswer) checkUse() error {
	if a.first == nil && a.count == nil {
		return cl.Errorf(cl.InvalidValue, "both the list and its count are null")
	}
	return a.checkRoom()
}

// writeList writes as many values as fit.
func writeList[T any](a listAnswer, values ...T) {
	copy(array((*T)(a.first), a.capacity), values)
	store(a.count, uint32(len(values)))
}

// writeNewObjects hands over all of a list of new objects, or else releases them.
func writeNewObjects[T object](a listAnswer, all []T) error {
	hs, err := handlesOf(all)
	if a.first != nil && int(a.capacity) < len(all) {
		err = cl.Errorf(cl.InvalidValue, "the list has room for %d of %d objects", a.capacity, len(all))
	}
	if err == nil {
		writeList(a, hs...)
	}
	if err != nil || a.first == nil {
		for _, o := range all {
			_ = o.Base().Release() // each has its one reference
		}
	}
	return err
}
