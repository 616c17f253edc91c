// Package fake is a driver for tests. Its devices do their work on the CPU's,
// but fail any call when a script says so, count what is left unreleased, and
// can pose as a GPU with memory of its own.
package fake

import (
	"fmt"
	"maps"
	"sync"
	"time"

	"gocl/hw"
	"gocl/hw/cpu"
	"gocl/target"
)

// Script decides the fate of a call, such as "Allocate" or "Wait", which is
// named after its method. The call fails with the result unless that is nil. A
// failed Free or Close still releases, and a failed Wait or Finish still waits.
// A Script may block, and may be called from several threads at once.
type Script func(call string) error

// FailNth returns a Script that fails only the nth call of any name, counting from zero.
func FailNth(n int, err error) Script {
	var mu sync.Mutex
	return func(string) error {
		mu.Lock()
		defer mu.Unlock()
		if n--; n == -1 {
			return err
		}
		return nil
	}
}

// Fail returns a Script that fails every call of one name.
func Fail(name string, err error) Script {
	return func(call string) error {
		if call == name {
			return err
		}
		return nil
	}
}

// Options describe a Device.
type Options struct {
	// SeparateMemory withdraws Info.HostMemory. Fresh memory then holds Poison,
	// and copies and fills fail if they stray from the device's allocations.
	SeparateMemory bool
	// Adjust, if set, changes the device's description, such as its limits.
	Adjust func(*hw.Info)
}

// Poison is the byte that fresh, separate memory is filled with.
const Poison = 0xa5

// Counts is what a Device has been asked so far.
type Counts struct {
	// Calls counts the calls of each name.
	Calls map[string]int
	// Live counts what is unreleased: "allocation", "program", "queue" and
	// "event". It is empty if nothing is.
	Live map[string]int
	// These add up the bytes of all copies and prefetches.
	CopiedBytes, PrefetchedToHost, PrefetchedToDevice uint64
}

// Device is a hw.Device that follows a Script.
type Device struct {
	inner hw.Device
	info  hw.Info

	mu     sync.Mutex
	script Script
	counts Counts
}

// New returns a device that shares no allocation with any other.
func New(options Options) (*Device, error) {
	devices, err := cpu.Driver{}.Devices()
	if err != nil {
		return nil, err
	}
	d := &Device{inner: devices[0], info: *devices[0].Info(), counts: Counts{Calls: map[string]int{}, Live: map[string]int{}}}
	d.info.Name, d.info.HostMemory = "fake", !options.SeparateMemory
	if options.Adjust != nil {
		options.Adjust(&d.info)
	}
	return d, nil
}

// Follow sets the script for later calls; nil lets all succeed.
func (d *Device) Follow(script Script) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.script = script
}

// Counts returns a copy of the counts.
func (d *Device) Counts() Counts {
	d.mu.Lock()
	defer d.mu.Unlock()
	counts := d.counts
	counts.Calls, counts.Live = maps.Clone(counts.Calls), maps.Clone(counts.Live)
	return counts
}

// enter counts a call and returns the script's verdict.
func (d *Device) enter(call string) error {
	d.mu.Lock()
	d.counts.Calls[call]++
	script := d.script
	d.mu.Unlock()
	if script == nil {
		return nil
	}
	return script(call)
}

// leave is enter for a call that has taken effect, with the given result.
func (d *Device) leave(call string, result error) error {
	if err := d.enter(call); err != nil {
		return err
	}
	return result
}

func (d *Device) track(kind string, change int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.counts.Live[kind] += change; d.counts.Live[kind] == 0 {
		delete(d.counts.Live, kind)
	}
}

// create makes and counts an object, if the script allows it.
func create[T any](d *Device, call, kind string, build func() (T, error)) (object T, err error) {
	if err = d.enter(call); err != nil {
		return object, err
	}
	if object, err = build(); err == nil {
		d.track(kind, 1)
	}
	return object, err
}

// Info implements hw.Device.
func (d *Device) Info() *hw.Info { return &d.info }

// Allocate implements hw.Device.
func (d *Device) Allocate(kind hw.MemoryKind, size uint64) (hw.Address, error) {
	return create(d, "Allocate", "allocation", func() (hw.Address, error) {
		address, err := d.inner.Allocate(kind, size)
		if err != nil || d.info.HostMemory {
			return address, err
		}
		return address, d.poison(address, size)
	})
}

func (d *Device) poison(address hw.Address, size uint64) error {
	q, err := d.inner.NewQueue()
	if err != nil {
		return err
	}
	defer q.Close()
	if err := q.Fill(address, []byte{Poison}, size); err != nil {
		return err
	}
	return q.Finish()
}

// Free implements hw.Device.
func (d *Device) Free(address hw.Address) error {
	d.track("allocation", -1)
	return d.leave("Free", d.inner.Free(address))
}

// Lookup implements hw.Device.
func (d *Device) Lookup(address hw.Address) (hw.Allocation, bool) { return d.inner.Lookup(address) }

// checkRange holds a device with separate memory to its own allocations.
func (d *Device) checkRange(address hw.Address, size uint64) error {
	if a, ok := d.Lookup(address); !d.info.HostMemory && (!ok || uint64(address-a.Base)+size > a.Size) {
		return fmt.Errorf("%w: %d bytes at %#x are not the device's", hw.ErrFault, size, address)
	}
	return nil
}

// Accepts implements hw.Device.
func (d *Device) Accepts(family string) bool { return d.inner.Accepts(family) }

// Load implements hw.Device.
func (d *Device) Load(image *target.Image) (hw.Program, error) {
	inner, err := create(d, "Load", "program", func() (hw.Program, error) { return d.inner.Load(image) })
	if err != nil {
		return nil, err
	}
	return &program{inner, d}, nil
}

// NewQueue implements hw.Device.
func (d *Device) NewQueue() (hw.Queue, error) {
	inner, err := create(d, "NewQueue", "queue", d.inner.NewQueue)
	if err != nil {
		return nil, err
	}
	return &queue{inner, d}, nil
}

// Now implements hw.Device.
func (d *Device) Now() (time.Duration, error) {
	if err := d.enter("Now"); err != nil {
		return 0, err
	}
	return d.inner.Now()
}

type program struct {
	hw.Program
	device *Device
}

func (p *program) Close() error {
	p.device.track("program", -1)
	return p.device.leave("Close", p.Program.Close())
}
