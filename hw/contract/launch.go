package contract

import (
	"encoding/binary"
	"slices"

	"gocl/compiler"
	"gocl/compiler/options"
	"gocl/hw"
	"gocl/target"
)

const source = `
kernel void count(global uint *out, uint step) {
	size_t i = get_global_id(0) + get_global_size(0) * (get_global_id(1) + get_global_size(1) * get_global_id(2));
	out[i] += i * step + 1;
}

kernel void reverse(global uint *out, local uint *argument) {
	local uint own[64];
	size_t i = get_local_id(0);
	own[i] = get_global_id(0);
	argument[i] = 1000 * get_global_id(0);
	barrier(CLK_LOCAL_MEM_FENCE);
	out[get_global_id(0)] = own[63 - i] + argument[63 - i];
}`

type loadedKernel struct {
	*target.Kernel
	program hw.Program
	symbol  hw.Symbol
}

func (r *rig) load(name string) loadedKernel {
	built, err := compiler.Build(compiler.Source{Text: []byte(source)}, options.Options{}, r.device.Info().Target)
	r.ok(err)
	k := built.Kernels[slices.IndexFunc(built.Kernels, func(k *compiler.Kernel) bool { return k.Name == name })]
	image, err := k.Image(target.Variant{})
	r.ok(err)
	program, err := r.device.Load(image)
	r.ok(err)
	r.release(program.Close)
	symbol, ok := program.Symbol(name)
	if !ok {
		r.Fatalf("the program has no %s", name)
	}
	return loadedKernel{k.Kernel, program, symbol}
}

// launch describes a whole NDRange.
func (r *rig) launch(k loadedKernel, groups, size [3]uint32, arguments ...any) *hw.Launch {
	implicit := target.Implicit{GroupSize: size, EnqueuedGroupSize: size, WorkDim: 3}
	for i := range groups {
		implicit.NumGroups[i], implicit.GlobalSize[i] = uint64(groups[i]), uint64(groups[i]*size[i])
	}
	block := make([]byte, k.BlockSize)
	_, err := binary.Encode(block, binary.NativeEndian, implicit)
	r.ok(err)
	for i, argument := range arguments {
		_, err := binary.Encode(block[k.Args[i].Offset:], binary.NativeEndian, argument)
		r.ok(err)
	}
	return &hw.Launch{Kernel: k.symbol, Groups: groups, GroupSize: size, Arguments: block}
}

func (r *rig) expectWords(address hw.Address, count uint32, word func(i uint32) uint32, what ...any) {
	r.Helper()
	var want []byte
	for i := range count {
		want = binary.NativeEndian.AppendUint32(want, word(i))
	}
	r.expect(r.read(address, len(want)), want, what...)
}

func testSymbols(r *rig) {
	k := r.load("count")
	if _, _, isVariable := k.symbol.Variable(); isVariable || k.symbol.Name() != "count" {
		r.Errorf("the kernel is called %q; variable: %v", k.symbol.Name(), isVariable)
	}
	if !slices.ContainsFunc(k.program.Symbols(), func(s hw.Symbol) bool { return s.Name() == "count" }) {
		r.Error("Symbols leaves out the kernel")
	}
	if _, found := k.program.Symbol("absent"); found {
		r.Error("found a symbol that does not exist")
	}
}

func testGrids(r *rig) {
	k := r.load("count")
	for _, c := range [][2][3]uint32{
		{{1, 1, 1}, {1, 1, 1}}, {{3, 2, 5}, {7, 3, 2}}, {{1, 40, 1}, {1, 5, 1}}, {{2001, 1, 1}, {128, 1, 1}},
	} {
		groups, size := c[0], c[1]
		items := groups[0] * groups[1] * groups[2] * size[0] * size[1] * size[2]
		out := r.allocate(hw.DeviceMemory, int(4*items))
		r.ok(r.queue.Fill(out, []byte{0}, uint64(4*items)))
		for step := range uint32(3) {
			launch := r.launch(k, groups, size, uint64(out), step)
			r.ok(r.queue.Launch(launch))
			clear(launch.Arguments) // arguments are not kept
		}
		r.expectWords(out, items, func(i uint32) uint32 { return 3*i + 3 }, c)
	}
}

// testBursts launches as fast as it can, with other work and waits at growing distances.
func testBursts(r *rig) {
	const items, launches = 64, 6000
	k, out, other := r.load("count"), r.allocate(hw.DeviceMemory, 4*items), r.newQueue()
	seen := r.allocate(hw.DeviceMemory, 4*items)
	r.ok(r.queue.Fill(out, []byte{0}, 4*items))
	launch := r.launch(k, [3]uint32{1, 1, 1}, [3]uint32{items, 1, 1}, uint64(out), uint32(0))
	var steps uint32
	for done, gap, next := uint32(1), uint32(1), uint32(1); done <= launches; done++ {
		binary.NativeEndian.PutUint32(launch.Arguments[k.Args[1].Offset:], done)
		r.ok(r.queue.Launch(launch))
		if steps += done; done < next {
			continue
		}
		want := func(i uint32) uint32 { return i*steps + done }
		if gap, next = gap+23, next+gap; gap%2 == 0 {
			r.expectWords(out, items, want, done)
			continue
		}
		r.ok(other.Await(r.record(r.queue, false)))
		r.ok(other.Copy(linear(hw.Side{Address: seen}, hw.Side{Address: out}, 4*items)))
		r.ok(other.Finish())
		r.expectWords(seen, items, want, done)
	}
}

func testLocalMemory(r *rig) {
	const groups, size = 300, 64
	out := r.allocate(hw.DeviceMemory, 4*groups*size)
	launch := r.launch(r.load("reverse"), [3]uint32{groups, 1, 1}, [3]uint32{size, 1, 1}, uint64(out), target.LocalSlot{Size: 4 * size})
	launch.LocalArgumentBytes = 4 * size
	r.ok(r.queue.Launch(launch))
	r.expectWords(out, groups*size, func(i uint32) uint32 { return 1001 * (i ^ (size - 1)) })
}

func testPartitions(r *rig) {
	partitioner, ok := r.device.(hw.Partitioner)
	if !ok {
		r.Skip("the device is no Partitioner")
	}
	units := r.device.Info().ComputeUnits
	if _, err := partitioner.Partition(1, units); err == nil {
		r.Error("a partition reaches past the last compute unit")
	}
	part, err := partitioner.Partition(units-1, 1)
	r.ok(err)
	if got := part.Info().ComputeUnits; got != 1 {
		r.Errorf("the partition has %d compute units", got)
	}
	// The parent's memory and program serve the partition.
	const items = 4096
	out, k, inner := r.allocate(hw.DeviceMemory, 4*items), r.load("count"), newRig(r.T, part)
	r.ok(inner.queue.Fill(out, []byte{0}, 4*items))
	r.ok(inner.queue.Launch(r.launch(k, [3]uint32{items / 64, 1, 1}, [3]uint32{64, 1, 1}, uint64(out), uint32(1))))
	inner.expectWords(out, items, func(i uint32) uint32 { return i + 1 })
}
