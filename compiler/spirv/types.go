package spirv

import (
	"gocl/compiler/ir"
	"gocl/compiler/spirv/spv"
	"gocl/target"
)

// typ is a type. Its values are lists of IR values, its leaves: one for a
// scalar, a vector or a pointer, and those of the members for a composite.
type typ struct {
	op spv.Op
	// ir is the type of the one leaf, or Void.
	ir ir.Type
	// layout is nil for a type that cannot lie in memory.
	layout *ir.Layout
	// leaves counts up to just past maxWork.
	leaves, depth int
	// oddBits is the width of an integer, or of a vector's, where the IR has no such type; see width.go.
	oddBits int

	// elem is the type of lanes, of elements, of what is pointed to, or of a function's result.
	elem *typ
	// count is the number of lanes, elements or members.
	count int64
	// members are those of a structure, the image and sampler of a sampled image, or a function's parameters.
	members []*typ
	// firstLeaf gives, for each member, the number of leaves before it.
	firstLeaf []int

	shape  target.ImageShape
	access target.Access
	opaque target.Opaque
}

const (
	maxTypeDepth = 255
	maxTypeBytes = 1 << 40
)

func (r *reader) typeOf(name id) *typ {
	t := r.types[name]
	if t == nil {
		refuse("%%%d is no type", name)
	}
	return t
}

// inMemory widens Bool lanes to bytes.
func inMemory(t ir.Type) ir.Type {
	if t.Kind == ir.KindBool {
		return ir.I8.Like(t)
	}
	return t
}

// bitsOf returns the integers of the size of some numbers.
func bitsOf(t ir.Type) ir.Type {
	if !t.IsInt() && !t.IsFloat() {
		refuse("numbers are needed in place of a value of type %v", t)
	}
	return ir.Int(t.Bits()).Like(t)
}

func leafType(op spv.Op, t ir.Type) *typ {
	return &typ{op: op, ir: t, layout: ir.LayoutOf(inMemory(t)), leaves: 1}
}

func (r *reader) addType(in instruction) {
	if (in.op < spv.OpTypeVoid || in.op > spv.OpTypeForwardPointer) && in.op != spv.OpTypeUntypedPointerKHR {
		refuse("%v is not supported outside functions", in.op)
	}
	name := in.word(0)
	if t := r.types[name]; t != nil && t.op == spv.OpTypePointer && t.elem == nil && in.op == spv.OpTypePointer {
		t.elem = r.typeOf(in.word(2)) // it was declared forward
		return
	}
	r.checkNew(name)
	t := r.newType(in)
	if t.depth > maxTypeDepth {
		refuse("types are nested more than %d deep", maxTypeDepth)
	}
	r.types[name] = t
}

func (r *reader) newType(in instruction) *typ {
	switch in.op {
	case spv.OpTypeVoid, spv.OpTypeOpaque:
		return &typ{op: in.op, ir: ir.Void}
	case spv.OpTypeBool:
		return leafType(in.op, ir.Bool)
	case spv.OpTypeInt:
		t := integerType(int(in.word(1)))
		r.hasOddWidths = r.hasOddWidths || t.oddBits != 0
		return t
	case spv.OpTypeFloat:
		return leafType(in.op, floatType(in))
	case spv.OpTypeVector:
		return vectorType(r.typeOf(in.word(1)), in.word(2))
	case spv.OpTypePointer, spv.OpTypeForwardPointer:
		t := leafType(spv.OpTypePointer, ir.Pointer(spaceOf(in.word(1))))
		if in.op == spv.OpTypePointer {
			t.elem = r.typeOf(in.word(2))
		}
		return t
	case spv.OpTypeUntypedPointerKHR:
		return untypedPointerType(in.word(1))
	case spv.OpTypeArray:
		return arrayType(r.typeOf(in.word(1)), r.integer(in.word(2)))
	case spv.OpTypeRuntimeArray:
		return arrayType(r.typeOf(in.word(1)), 0)
	case spv.OpTypeStruct:
		return structType(r.typesOf(in.from(1)), r.has(in.word(0), spv.DecorationCPacked))
	case spv.OpTypeFunction:
		return &typ{op: in.op, ir: ir.Void, elem: r.typeOf(in.word(1)), members: r.typesOf(in.from(2))}
	case spv.OpTypeImage:
		return imageType(in)
	case spv.OpTypeSampler:
		return leafType(in.op, ir.I32)
	case spv.OpTypeSampledImage:
		return structType([]*typ{r.typeOf(in.word(1)), leafType(spv.OpTypeSampler, ir.I32)}, false)
	case spv.OpTypeEvent, spv.OpTypeDeviceEvent, spv.OpTypeReserveId:
		return leafType(in.op, ir.I64)
	case spv.OpTypeQueue:
		t := leafType(in.op, ir.I64)
		t.opaque = target.DeviceQueue
		return t
	case spv.OpTypePipe:
		t := leafType(in.op, ir.Pointer(ir.Global))
		t.opaque = target.ReadPipe + target.Opaque(min(in.word(1), spv.AccessQualifierWriteOnly))
		return t
	}
	refuse("%v is not supported", in.op)
	return nil
}

func (r *reader) typesOf(in instruction) []*typ {
	types := make([]*typ, len(in.words))
	for i, name := range in.words {
		types[i] = r.typeOf(name)
	}
	return types
}

func floatType(in instruction) ir.Type {
	if len(in.words) > 2 {
		refuse("only the floating-point encodings of IEEE 754 are supported")
	}
	for _, t := range []ir.Type{ir.F16, ir.F32, ir.F64} {
		if t.Bits() == int(in.word(1)) {
			return t
		}
	}
	refuse("%v of %d bits is not supported", in.op, in.word(1))
	return ir.Void
}

func vectorType(lane *typ, count uint32) *typ {
	if lane.op != spv.OpTypeBool && lane.op != spv.OpTypeInt && lane.op != spv.OpTypeFloat && !lane.isWideScalar() ||
		count < 1 || count > ir.MaxLanes {
		refuse("vectors have from 1 to %d numbers or booleans", ir.MaxLanes)
	}
	if lane.isWide() {
		t := arrayType(lane, uint64(count))
		t.oddBits = lane.oddBits
		return t
	}
	t := leafType(spv.OpTypeVector, lane.ir.Vector(int(count)))
	t.elem, t.count, t.oddBits = lane, int64(count), lane.oddBits
	return t
}

// hasOddLanes reports whether a type is a vector that OpenCL C lacks, as LLVM's optimiser makes them.
func hasOddLanes(t ir.Type) bool { return t.Lanes > 4 && t.Lanes != 8 && t.Lanes != 16 }

func arrayType(elem *typ, count uint64) *typ {
	if count > maxTypeBytes/uint64(max(elem.sized().Size, 1)) {
		refuse("an array is larger than %d bytes", maxTypeBytes)
	}
	return &typ{
		op: spv.OpTypeArray, ir: ir.Void, layout: ir.ArrayOf(elem.layout, int64(count)), elem: elem, count: int64(count),
		leaves: min(elem.leaves*int(min(count, maxWork+1)), maxWork+1), depth: elem.depth + 1,
	}
}

func structType(members []*typ, packed bool) *typ {
	layout := &ir.Layout{Align: 1, Type: ir.Void}
	t := &typ{op: spv.OpTypeStruct, ir: ir.Void, layout: layout, members: members, count: int64(len(members))}
	for _, member := range members {
		if align := member.sized().Align; !packed {
			layout.Size, layout.Align = target.AlignUp(layout.Size, align), max(layout.Align, align)
		}
		layout.Fields = append(layout.Fields, ir.Field{Offset: layout.Size, Layout: member.layout})
		if layout.Size += member.layout.Size; layout.Size > maxTypeBytes {
			refuse("a structure is larger than %d bytes", maxTypeBytes)
		}
		t.firstLeaf = append(t.firstLeaf, t.leaves)
		t.leaves, t.depth = min(t.leaves+member.leaves, maxWork+1), max(t.depth, member.depth+1)
	}
	layout.Size = target.AlignUp(layout.Size, layout.Align)
	return t
}

func imageType(in instruction) *typ {
	type traits struct{ dim, depth, arrayed uint32 }
	shapes := map[traits]target.ImageShape{
		{spv.Dim1D, 0, 0}: target.Image1D, {spv.Dim1D, 0, 1}: target.Image1DArray, {spv.DimBuffer, 0, 0}: target.Image1DBuffer,
		{spv.Dim2D, 0, 0}: target.Image2D, {spv.Dim2D, 0, 1}: target.Image2DArray, {spv.Dim3D, 0, 0}: target.Image3D,
		{spv.Dim2D, 1, 0}: target.Image2DDepth, {spv.Dim2D, 1, 1}: target.Image2DArrayDepth,
	}
	t := leafType(in.op, ir.Image)
	t.shape, t.access = shapes[traits{in.word(2), in.word(3), in.word(4)}], target.ReadOnly
	if len(in.words) > 8 {
		t.access += target.Access(min(in.words[8], spv.AccessQualifierReadWrite))
	}
	if multisampled := in.word(5) != 0; t.shape == target.NoImage || multisampled {
		refuse("the image type %%%d is not one of OpenCL's", in.word(0))
	}
	return t
}

func spaceOf(storageClass uint32) ir.Space {
	switch storageClass {
	case spv.StorageClassFunction, spv.StorageClassPrivate, spv.StorageClassInput, spv.StorageClassCodeSectionINTEL:
		return ir.Private
	case spv.StorageClassCrossWorkgroup, spv.StorageClassDeviceOnlyINTEL, spv.StorageClassHostOnlyINTEL:
		return ir.Global
	case spv.StorageClassUniformConstant:
		return ir.Constant
	case spv.StorageClassWorkgroup:
		return ir.Local
	case spv.StorageClassGeneric:
		return ir.Generic
	}
	refuse("the storage class %d is not supported", storageClass)
	return 0
}

func (t *typ) sized() *ir.Layout {
	if t.layout == nil {
		refuse("a type from %v has no size", t.op)
	}
	return t.layout
}

func (t *typ) pointee() *typ {
	if t.op != spv.OpTypePointer || t.elem == nil {
		refuse("a pointer is needed in place of a value from %v", t.op)
	}
	return t.elem
}

// isAggregate reports whether the type is an array or a structure.
func (t *typ) isAggregate() bool { return t.op == spv.OpTypeArray || t.op == spv.OpTypeStruct }

// member returns the type of a lane, an element or a member, its offset in
// memory, and the number of leaves before it.
func (t *typ) member(i uint64) (member *typ, offset int64, firstLeaf int) {
	if i >= uint64(t.count) {
		refuse("index %d is outside a value from %v", i, t.op)
	}
	if t.op == spv.OpTypeStruct {
		return t.members[i], t.layout.Fields[i].Offset, t.firstLeaf[i]
	}
	return t.elem, int64(i) * t.elem.layout.Size, int(i) * t.elem.leaves
}

// eachLeaf visits the type of each leaf, and its offset from base.
func (r *reader) eachLeaf(t *typ, base int64, visit func(leaf *typ, offset int64)) {
	r.countWork(1)
	if t.leaves > maxWork {
		r.countWork(t.leaves)
	}
	if !t.isAggregate() {
		t.sized()
		visit(t, base)
		return
	}
	for i := range uint64(t.count) {
		member, offset, _ := t.member(i)
		r.eachLeaf(member, base+offset, visit)
	}
}
