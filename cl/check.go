package cl

import (
	"cmp"

	"gocl/hw"
	"gocl/internal/checker"
	"gocl/internal/jit"
	"gocl/internal/settings"
	"gocl/target"
)

// This file hands launches to package checker, under GOCL_CHECK.

// driverVersion differs under the checker, so that applications which keep binaries build anew, with the source's text.
func driverVersion() string {
	if settings.Checking() {
		return Version + " checking"
	}
	return Version
}

// checkedCode is a kernel that checks itself, loaded.
type checkedCode struct {
	*checker.Kernel
	program hw.Program
	code    jit.Code
}

func (k *kernelCode) loadChecked() (*checkedCode, error) {
	k.checkedMu.Lock()
	defer k.checkedMu.Unlock()
	if k.checked != nil {
		return k.checked, nil
	}
	device := k.executable.device
	instrumented, image, err := k.Checked()
	if err != nil {
		return nil, err
	}
	source, err := k.executable.compiled.Source()
	if err != nil {
		return nil, err
	}
	program, err := device.driver.Load(image)
	if err != nil {
		return nil, err
	}
	k.checked = &checkedCode{program: program, code: jit.Code{Symbol: program.Symbols()[0]}, Kernel: &checker.Kernel{
		Kernel: instrumented, Signature: k.Kernel.Kernel, Source: source, SubGroupSize: cmp.Or(k.SubGroupSize, device.info.Target.SubGroupSize),
	}}
	return k.checked, nil
}

func (k *kernelCode) unloadChecked() error {
	if k.checked == nil {
		return nil
	}
	return k.checked.program.Close()
}

// useCheckedCode takes the place of chooseCode, once the arguments are bound.
func (l *launch) useCheckedCode(k *Kernel) error {
	checked, err := l.code.loadChecked()
	if err != nil {
		return Errorf(OutOfResources, "kernel %s cannot be checked: %w", l.code.Name, err)
	}
	l.full, l.partial = checked.code, checked.code
	l.checked = &checker.Launch{
		Kernel: checked.Kernel, Arguments: make([]checker.Memory, len(k.args)),
		GroupItems: int(product(l.plan.grid.local)), Groups: product(l.plan.implicit.NumGroups),
		ReachesMore: k.indirect&devicePointers != 0,
	}
	heap, followsPointers := &k.program.context.shared, k.indirect != 0
	for i := range k.args {
		switch a, p, m := &k.args[i], &l.code.Args[i], &l.checked.Arguments[i]; {
		case a.mem != nil && a.mem.image == nil && (p.Kind == target.GlobalArg || p.Kind == target.ConstantArg):
			*m = checker.Memory{Kind: "buffer", Base: *l.slot(p), Size: a.mem.whole().size(), ReadOnly: a.mem.flags&MemReadOnly != 0, Foreign: a.mem.flags&MemUseHostPtr != 0}
		case a.pointer != nil:
			address := Unsized(a.pointer).address()
			if allocation := cmp.Or(heap.find(address), heap.find(address-1)); allocation != nil {
				*m = allocation.forChecker()
			}
			followsPointers = true
		case p.Kind == target.LocalArg:
			m.Size = a.local
		case a.mem == nil && (p.Kind == target.GlobalArg || p.Kind == target.ConstantArg):
			m.Kind = "null pointer"
		}
	}
	if followsPointers {
		for _, allocation := range heap.all() {
			l.checked.Others = append(l.checked.Others, allocation.forChecker())
		}
	}
	if x := l.code.executable; l.code.UsesSegment {
		address, err := x.segmentAddress()
		if err != nil {
			return err
		}
		l.checked.Segment = checker.Memory{Base: uint64(address), Size: uint64(x.compiled.Segment.Size)}
	}
	l.block = append(l.block, 0) // for the checker's state
	l.hw.Arguments = View[byte](Slice(l.block))
	return nil
}

func (a *sharedAllocation) forChecker() checker.Memory {
	if a.kind != 0 {
		return checker.Memory{Kind: "USM allocation", Base: a.start, Size: a.size()}
	}
	return checker.Memory{Kind: "SVM allocation", Base: a.start, Size: a.size(), ReadOnly: a.flags&MemReadOnly != 0}
}

// supervisedQueue gives each piece of a launch to one run of the checker.
type supervisedQueue struct {
	hw.Queue
	run *checker.Run
}

func (q supervisedQueue) Launch(l *hw.Launch) error {
	supervised := *l
	supervised.Supervisor = q.run.Supervisor(l.Groups)
	return q.Queue.Launch(&supervised)
}
