package types

import (
	"sync"

	"gocl/compiler/clc/token"
	"gocl/compiler/ir"
	"gocl/target"
)

// PipeOf returns the type of a pipe of packets.
func PipeOf(packet Type, access target.Access) Type {
	return Type{Core: &Core{Kind: Pipe, Lanes: 1, Elem: packet, Access: access, size: 8, align: 8, value: ir.Pointer(ir.Global)}}
}

// BlockOf returns a new type of blocks that are called as a function is. A value of it holds
// nothing: each literal has a Core of its own, and that tells the checker what to call.
func BlockOf(function Type) Type {
	return Type{Core: &Core{Kind: Block, Lanes: 1, Elem: function, size: 8, align: 8, value: ir.I64}}
}

var handles = sync.OnceValue(func() map[Kind]*Core {
	cores := map[Kind]*Core{}
	for k := range handleNames {
		cores[k] = &Core{Kind: k, Lanes: 1, size: 8, align: 8, value: ir.I64}
	}
	return cores
})

var handleNames = map[Kind]string{ReserveID: "reserve_id_t", Queue: "queue_t", DeviceEvent: "clk_event_t"}

// Handle returns the type of a kind for which IsHandle holds.
func Handle(k Kind) Type { return Type{Core: handles()[k]} }

// IsHandle reports whether the kind is one of OpenCL 2.0's opaque numbers, whose null is zero.
func (k Kind) IsHandle() bool { return k >= ReserveID && k <= DeviceEvent }

// NDRange returns ndrange_t: the dimensions, and then arrays of the offsets, the global sizes and the local sizes.
var NDRange = sync.OnceValue(func() Type {
	t := NewRecord("ndrange_t", false)
	t.AddField(&token.Name{}, Scalar(UInt), 4)
	for range 3 {
		t.AddField(&token.Name{}, ArrayOf(Scalar(ULong), 3), 8)
	}
	t.Complete(8)
	return t
})

// namedSince200 is Named for the types of pipes and of device-side enqueue.
func namedSince200(name string) (t Type, ok bool) {
	switch name {
	case "reserve_id_t":
		return Handle(ReserveID), true
	case "queue_t":
		return Handle(Queue), true
	case "clk_event_t":
		return Handle(DeviceEvent), true
	case "ndrange_t":
		return NDRange(), true
	case "kernel_enqueue_flags_t", "clk_profiling_info":
		return Scalar(Int), true
	}
	return Type{}, false
}
