package levelzero

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"unsafe"

	"gocl/hw"
	"gocl/hw/levelzero/ze"
	"gocl/target"
)

func (q *queue) Launch(l *hw.Launch) error {
	p, ok := l.Kernel.(*program)
	if !ok || p.device != q.device {
		return errors.New("the kernel is not one of this device's")
	}
	if k := p.image.Kernel; len(l.Arguments) < k.BlockSize {
		return fmt.Errorf("kernel %s takes %d bytes of arguments, not %d", k.Name, k.BlockSize, len(l.Arguments))
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	kernel, err := p.kernelFor(l.Arguments)
	if err == nil {
		err = p.setArguments(kernel, l.Arguments)
	}
	if err == nil && p.image.Foreign {
		err = p.setOffset(kernel, l)
	}
	if err == nil {
		err = q.kernelSetGroupSize.call(kernel, uintptr(l.GroupSize[0]), uintptr(l.GroupSize[1]), uintptr(l.GroupSize[2]))
	}
	if err != nil {
		return err
	}
	groups := ze.GroupCount{GroupCountX: l.Groups[0], GroupCountY: l.Groups[1], GroupCountZ: l.Groups[2]}
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.ordered(q.appendLaunchKernel.call(q.list, kernel, uintptr(unsafe.Pointer(&groups)), 0, 0, 0))
}

// kernelFor returns code that can address the buffers in an argument block.
func (p *program) kernelFor(block []byte) (uintptr, error) {
	if !p.device.hasHuge.Load() || p.image.Foreign || !p.takesHuge(block) {
		return p.plain.kernel, nil
	}
	if p.huge.module == nil {
		if err := p.build(&p.huge, "-ze-opt-greater-than-4GB-buffer-required"); err != nil {
			return 0, err
		}
	}
	return p.huge.kernel, nil
}

func (p *program) takesHuge(block []byte) bool {
	for _, param := range p.image.Parameters {
		if param.Kind == target.GlobalArg {
			if a, ok := p.device.Lookup(hw.Address(binary.NativeEndian.Uint64(block[param.Offset:]))); ok && a.Size > hugeBytes {
				return true
			}
		}
	}
	return false
}

func (p *program) setArguments(kernel uintptr, block []byte) error {
	set := &p.device.kernelSetArgumentValue
	for i, param := range p.image.Parameters {
		var err error
		if value := block[param.Offset:]; param.Kind == target.LocalArg {
			size := binary.NativeEndian.Uint32(value[unsafe.Offsetof(target.LocalSlot{}.Size):])
			err = set.call(kernel, uintptr(i), uintptr(max(size, 1)), 0)
		} else {
			err = set.call(kernel, uintptr(i), uintptr(param.Size), uintptr(unsafe.Pointer(&value[0])))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// setOffset serves code that takes its ids from the driver. The offset stays with the kernel.
func (p *program) setOffset(kernel uintptr, l *hw.Launch) error {
	var implicit target.Implicit
	copy(unsafe.Slice((*byte)(unsafe.Pointer(&implicit)), target.ImplicitSize), l.Arguments)
	offset := implicit.GlobalOffset
	for i, groups := range l.Groups {
		if uint64(groups) != implicit.NumGroups[i] || offset[i] > math.MaxUint32 {
			return fmt.Errorf("%w: the range is too large for kernel %s, which is native code", hw.ErrOutOfResources, p.Name())
		}
	}
	if offset == p.offset {
		return nil
	}
	err := p.device.kernelSetGlobalOffset.call(kernel, uintptr(offset[0]), uintptr(offset[1]), uintptr(offset[2]))
	if err == nil {
		p.offset = offset
	}
	return err
}
