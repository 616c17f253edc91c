package cl

import (
	"slices"
	"sync"
	"sync/atomic"
)

// Object is the part that all OpenCL objects share: a reference count, and a
// handle by which a binding knows the object.
//
// An object starts with one reference. It is destroyed when the application
// has released them all, and no other object or unfinished command holds it.
type Object struct {
	// counts has the application's references above, and the runtime's holds below.
	counts atomic.Int64
	handle atomic.Uintptr
	self   lifetime
}

const oneReference = 1 << 32

// lifetime is what an Object needs of the type that embeds it.
type lifetime interface {
	// invalid is the code for a use of the object after its release.
	invalid() Code
	destroy()
}

// abandoner is an object that acts when the application lets go of it while it is still held.
type abandoner interface{ abandon() }

// OnDestroy is called with the handle of each destroyed object that has one,
// after its destructor callbacks. A binding sets it before any object exists.
var OnDestroy func(handle uintptr)

func (o *Object) init(self lifetime) {
	o.self = self
	o.counts.Store(oneReference)
}

// Base returns the Object, so that an interface can stand for all that embed one.
func (o *Object) Base() *Object { return o }

// Handle returns what SetHandle stored, or zero.
func (o *Object) Handle() uintptr { return o.handle.Load() }

// SetHandle stores a binding's handle, and reports false if there is one already.
func (o *Object) SetHandle(handle uintptr) bool { return o.handle.CompareAndSwap(0, handle) }

// Retain adds a reference.
func (o *Object) Retain() error {
	if !o.addIfAlive(oneReference) {
		return o.released()
	}
	return nil
}

// Release drops a reference.
func (o *Object) Release() error {
	for {
		n := o.counts.Load()
		if n < oneReference {
			return o.released()
		}
		// The reference becomes a hold, which keeps the object whole during abandon.
		if !o.counts.CompareAndSwap(n, n-oneReference+1) {
			continue
		}
		if n > oneReference && n < 2*oneReference {
			if a, ok := o.self.(abandoner); ok {
				a.abandon()
			}
		}
		o.drop()
		return nil
	}
}

func (o *Object) released() error {
	return Errorf(o.self.invalid(), "the object has been released")
}

func (o *Object) references() uint32 { return uint32(o.counts.Load() / oneReference) }

func (o *Object) addIfAlive(delta int64) bool {
	for {
		n := o.counts.Load()
		if n == 0 {
			return false
		}
		if o.counts.CompareAndSwap(n, n+delta) {
			return true
		}
	}
}

// hold keeps the object until drop, or fails if it is destroyed.
func (o *Object) hold() error {
	if !o.addIfAlive(1) {
		return o.released()
	}
	return nil
}

// holdAgain is hold for a caller who knows that the object is alive.
func (o *Object) holdAgain() { o.counts.Add(1) }

// drop may run the application's callbacks, so the caller holds no lock.
func (o *Object) drop() {
	if o.counts.Add(-1) != 0 {
		return
	}
	o.self.destroy()
	if handle := o.Handle(); handle != 0 && OnDestroy != nil {
		OnDestroy(handle)
	}
}

// holder is an Object as the scheduler sees it, so that its methods stay out of this package's interface.
type holder Object

func (o *Object) holder() *holder { return (*holder)(o) }

func (h *holder) Hold()            { (*Object)(h).holdAgain() }
func (h *holder) Drop()            { (*Object)(h).drop() }
func (h *holder) Referenced() bool { return (*Object)(h).references() > 0 }

// destructors are the callbacks that run when an object is destroyed.
type destructors struct {
	mu   sync.Mutex
	list []func()
}

func (d *destructors) add(f func()) error {
	if f == nil {
		return Errorf(InvalidValue, "pfn_notify is null")
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.list = append(d.list, f)
	return nil
}

func (d *destructors) any() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return len(d.list) > 0
}

// run calls the last one first.
func (d *destructors) run() {
	for _, f := range slices.Backward(d.list) {
		f()
	}
}
