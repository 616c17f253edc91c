package levelzero

import (
	"errors"
	"math"
	"slices"
	"sync"
	"time"
	"unsafe"

	"gocl/hw"
	"gocl/hw/levelzero/ze"
)

// queue is an hw.Queue on an immediate command list.
type queue struct {
	*device
	// mu guards the list, which is not safe for threads, against a concurrent Finish.
	mu   sync.Mutex
	list uintptr
	// unfinished lists the events that the queue holds, oldest first.
	unfinished []*event
}

func (d *device) NewQueue() (hw.Queue, error) {
	if err := d.open(); err != nil {
		return nil, err
	}
	desc := ze.CommandQueueDesc{
		Stype: ze.StructureTypeCommandQueueDesc, Ordinal: uint32(d.engine), Mode: ze.CommandQueueModeAsynchronous,
	}
	if d.inOrder {
		desc.Flags = ze.CommandQueueFlagInOrder
	}
	list, err := d.listCreateImmediate.create(d.context, d.handle, uintptr(unsafe.Pointer(&desc)))
	if err != nil {
		return nil, err
	}
	return &queue{device: d, list: list}, nil
}

// Close waits first: an idle queue may still have its last barrier to run.
func (q *queue) Close() error {
	err := q.Finish()
	if errors.Is(err, hw.ErrDeviceLost) {
		err = nil
	}
	return errors.Join(err, q.listDestroy.call(q.list))
}

// ordered takes the result of appending a command, and keeps later ones behind it.
func (q *queue) ordered(err error) error {
	if err != nil || q.inOrder {
		return err
	}
	return q.appendBarrier.call(q.list, 0, 0, 0)
}

func (q *queue) Record(timed bool) (hw.Event, error) {
	e, err := q.mark(timed, nil)
	if err != nil {
		return nil, err
	}
	return e, nil
}

func (q *queue) Await(other hw.Event) error {
	awaited, ok := other.(*event)
	if !ok || awaited.device != q.device {
		return errors.New("the event is not one of this device's")
	}
	if awaited.done.Load() {
		return nil
	}
	e, err := q.mark(false, awaited)
	if err == nil {
		e.Release()
	}
	return err
}

func (q *queue) Finish() error {
	e, err := q.mark(false, nil)
	if err != nil {
		return err
	}
	defer e.Release()
	err = e.Wait()
	q.mu.Lock()
	defer q.mu.Unlock()
	q.dropFinished()
	return err
}

// mark appends a barrier that waits for an event, if there is one, and signals a new one.
func (q *queue) mark(timed bool, awaited *event) (*event, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.dropFinished()
	m, err := q.takeMarker()
	if err != nil {
		return nil, err
	}
	e := &event{device: q.device, marker: m, awaited: awaited}
	switch {
	case awaited != nil:
		err = q.appendBarrier.call(q.list, m.handle, 1, uintptr(unsafe.Pointer(&awaited.handle)))
	case timed:
		e.submitted = time.Now()
		if err = q.ordered(q.appendWriteGlobalTimestamp.call(q.list, uintptr(unsafe.Pointer(m.stamp)), 0, 0, 0)); err != nil {
			break
		}
		fallthrough
	default:
		err = q.appendBarrier.call(q.list, m.handle, 0, 0)
	}
	if err != nil {
		q.recycle(m)
		return nil, err
	}
	if awaited != nil {
		awaited.holders.Add(1)
	}
	e.holders.Store(2)
	q.unfinished = append(q.unfinished, e)
	return e, nil
}

func (q *queue) dropFinished() {
	finished := 0
	for _, e := range q.unfinished {
		if done, err := e.signalled(); !done || err != nil {
			break
		}
		if e.awaited != nil {
			e.awaited.Release()
		}
		e.Release()
		finished++
	}
	q.unfinished = slices.Delete(q.unfinished, 0, finished)
}

func (q *queue) Fill(dst hw.Address, pattern []byte, size uint64) error {
	if size == 0 {
		return nil
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	fill := func(at int, part []byte, size uint64) error {
		return q.ordered(q.appendFill.call(q.list,
			uintptr(dst)+uintptr(at), uintptr(unsafe.Pointer(&part[0])), uintptr(len(part)), uintptr(size), 0, 0, 0))
	}
	if uint64(len(pattern)) <= q.maxPattern {
		return fill(0, pattern, size)
	}
	// The pattern is laid once in parts that the engine takes, and then doubled.
	var err error
	for at, step := 0, int(max(q.maxPattern, 1)); err == nil && at < len(pattern); at += step {
		err = fill(at, pattern[at:at+step], uint64(step))
	}
	for done := uint64(len(pattern)); err == nil && done < size; done *= 2 {
		err = q.copyBytes(dst+hw.Address(done), dst, min(done, size-done))
	}
	return err
}

func (q *queue) copyBytes(dst, src hw.Address, size uint64) error {
	return q.ordered(q.appendCopy.call(q.list, uintptr(dst), uintptr(src), uintptr(size), 0, 0, 0))
}

func (q *queue) Copy(c *hw.Copy) error {
	if c.Size[0] == 0 || c.Size[1] == 0 {
		return nil
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	for dst, src, slice := c.Dst, c.Src, uint64(0); slice < c.Size[2]; slice++ {
		if err := q.copyRows(dst, src, c.Size[0], c.Size[1]); err != nil {
			return err
		}
		dst.Address += hw.Address(dst.SlicePitch)
		src.Address += hw.Address(src.SlicePitch)
	}
	return nil
}

// copyRows copies the last row apart. Intel's driver pins whole pitches of host
// memory for a region, which could reach past the end of the host's buffer.
func (q *queue) copyRows(dst, src hw.Side, width, rows uint64) error {
	if rows == 1 || dst.RowPitch == width && src.RowPitch == width {
		return q.copyBytes(dst.Address, src.Address, width*rows)
	}
	// A region's sizes have 32 bits.
	batch := max(math.MaxUint32/max(dst.RowPitch, src.RowPitch), 1)
	for rows > 0 {
		n := max(min(rows-1, batch), 1)
		var err error
		if n == 1 {
			err = q.copyBytes(dst.Address, src.Address, width)
		} else {
			region := &ze.CopyRegion{Width: uint32(width), Height: uint32(n), Depth: 1}
			err = q.ordered(q.appendCopyRegion.call(q.list,
				uintptr(dst.Address), uintptr(unsafe.Pointer(region)), uintptr(dst.RowPitch), uintptr(dst.RowPitch*n),
				uintptr(src.Address), uintptr(unsafe.Pointer(region)), uintptr(src.RowPitch), uintptr(src.RowPitch*n), 0, 0, 0))
		}
		if err != nil {
			return err
		}
		dst.Address += hw.Address(n * dst.RowPitch)
		src.Address += hw.Address(n * src.RowPitch)
		rows -= n
	}
	return nil
}
