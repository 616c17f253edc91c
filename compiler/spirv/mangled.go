package spirv

import (
	"strconv"
	"strings"

	"gocl/compiler/builtins"
	"gocl/compiler/ir"
	"gocl/compiler/spirv/spv"
)

// importedBuiltin translates the call of a built-in function that the module imports under
// the name that clang gives it, as LLVM's translator leaves them in C++ for OpenCL. It
// returns nil for any other function.
func (b *body) importedBuiltin(symbol string, o operation) *ir.Value {
	name, params := demangle(symbol)
	switch name {
	case "__translate_sampler_initializer":
		return b.leaf(o.word(0))
	case "__to_global", "__to_local", "__to_private":
		return b.builtin(name[len("__"):], argument{b.leaf(o.word(0)), builtins.Scalar(builtins.Void).PointerIn(ir.Generic)})
	case spv.IntelCycleCounter:
		return b.builtin("clock_read_sub_group")
	case "printf":
		return b.printf(o)
	case "_Z19is_valid_reserve_id13ocl_reserveid":
		return b.pipe(instruction{spv.OpIsValidReserveId, o.words})
	}
	if strings.HasPrefix(name, "__") && strings.Contains(name, "_pipe") {
		return b.importedPipeFunction(name, o.instruction)
	}
	if len(params) != len(o.words) {
		return nil
	}
	args := make([]argument, len(params))
	for i, name := range o.words {
		v := b.operand(name)
		switch {
		case v.typ.ir == ir.Void:
			return nil
		case v.typ.op == spv.OpTypeImage:
			params[i] = b.imageOperand(name).typ
		case params[i].Pointer:
			params[i].Space = v.typ.ir.Space
		}
		args[i] = argument{v.leaves[0], params[i]}
	}
	if _, ok := builtins.Find(name, params...); !ok {
		return nil
	}
	return b.withFlags(o.id, b.builtin(name, args...))
}

// demangle reads the name and the parameters of a function outside any namespace, in the Itanium
// C++ ABI's form. It gives no space for pointers and no shape for images. A symbol that is not
// mangled, or has a type that no built-in takes, is its own name.
func demangle(symbol string) (name string, params []builtins.Type) {
	rest, ok := strings.CutPrefix(symbol, "_Z")
	d := demangler{rest: rest, failed: !ok}
	name = d.identifier()
	for d.rest != "" && !d.failed && !d.take("z") {
		if t := d.parameter(); t != builtins.Scalar(builtins.Void) {
			params = append(params, t)
		}
	}
	if d.failed {
		return symbol, nil
	}
	return name, params
}

type demangler struct {
	rest string
	// earlier lists the types that a substitution may name.
	earlier []builtins.Type
	failed  bool
}

func (d *demangler) take(prefix string) (found bool) {
	d.rest, found = strings.CutPrefix(d.rest, prefix)
	return found
}

func (d *demangler) number() int {
	digits := len(d.rest) - len(strings.TrimLeft(d.rest, "0123456789"))
	n, err := strconv.Atoi(d.rest[:digits])
	d.rest, d.failed = d.rest[digits:], d.failed || err != nil
	return n
}

func (d *demangler) identifier() (name string) {
	length := d.number()
	if d.failed = d.failed || length > len(d.rest); !d.failed {
		name, d.rest = d.rest[:length], d.rest[length:]
	}
	return name
}

var mangledKinds = [...]struct {
	code string
	kind builtins.Kind
}{
	{"v", builtins.Void}, {"b", builtins.Bool}, {"c", builtins.Char}, {"a", builtins.Char}, {"h", builtins.UChar},
	{"s", builtins.Short}, {"t", builtins.UShort}, {"i", builtins.Int}, {"j", builtins.UInt},
	{"l", builtins.Long}, {"m", builtins.ULong}, {"x", builtins.Long}, {"y", builtins.ULong},
	{"Dh", builtins.Half}, {"DF16_", builtins.Half}, {"f", builtins.Float}, {"d", builtins.Double},
}

// parameter reads a type. Every one but a scalar and a substitution may be substituted later.
func (d *demangler) parameter() builtins.Type {
	isPointer := d.take("P")
	isQualified := d.qualifiers()
	isAtomic := d.take("U7_Atomic")
	t := d.unqualified()
	for _, adds := range [...]bool{isAtomic, isQualified} {
		if adds {
			d.earlier = append(d.earlier, t)
		}
	}
	if isPointer {
		d.failed, t.Pointer = d.failed || t.Pointer, true
		d.earlier = append(d.earlier, t)
	}
	return t
}

// qualifiers skips an address space, restrict, volatile and const.
func (d *demangler) qualifiers() bool {
	before := d.rest
	if !strings.HasPrefix(d.rest, "U7_Atomic") && d.take("U") {
		d.identifier()
	}
	d.rest = strings.TrimLeft(d.rest, "rVK")
	return len(d.rest) < len(before)
}

func (d *demangler) unqualified() (t builtins.Type) {
	if kind, ok := d.scalar(); ok {
		return builtins.Scalar(kind)
	}
	switch {
	case d.take("S"):
		return d.substitution()
	case d.take("Dv"):
		lanes := d.number()
		d.take("_")
		kind, ok := d.scalar()
		t, d.failed = builtins.Vector(kind, lanes), d.failed || !ok
	default:
		t = d.named()
	}
	d.earlier = append(d.earlier, t)
	return t
}

func (d *demangler) scalar() (builtins.Kind, bool) {
	for _, m := range mangledKinds {
		if d.take(m.code) {
			return m.kind, true
		}
	}
	return builtins.Void, false
}

// substitution reads what follows an S: "_" for the first earlier type, "0_" for the second, and on in base 36.
func (d *demangler) substitution() builtins.Type {
	digits, rest, _ := strings.Cut(d.rest, "_")
	index, err := strconv.ParseUint(digits, 36, 16)
	if index++; digits == "" {
		index, err = 0, nil
	}
	if d.rest = rest; err != nil || int(index) >= len(d.earlier) {
		d.failed = true
		return builtins.Type{}
	}
	return d.earlier[index]
}

func (d *demangler) named() builtins.Type {
	switch name := d.identifier(); {
	case name == "memory_order" || name == "memory_scope":
		return builtins.Scalar(builtins.Int)
	case name == "ocl_sampler":
		return builtins.Scalar(builtins.Sampler)
	case name == "ocl_event":
		return builtins.Scalar(builtins.Event)
	case strings.HasPrefix(name, "ocl_image"):
		return builtins.Scalar(builtins.Image)
	}
	d.failed = true
	return builtins.Type{}
}
