package builtins

import (
	"slices"
	"strings"

	"gocl/compiler/ir"
	"gocl/target"
)

// Language says which overloads a translation unit sees.
type Language struct {
	// Version is __OPENCL_C_VERSION__. The generic address space comes with 200.
	Version int
	// Double and Half say that values may have those types.
	Double, Half bool
	// Library reveals the __gocl_ functions.
	Library bool
}

// everything is the language in which all overloads exist.
func everything() Language { return Language{Version: 310, Double: true, Half: true, Library: true} }

// Overload is one signature of a built-in function.
type Overload struct {
	Name   string
	Result Type
	Params []Type
	// Exact says that the arguments take no implicit conversion, as in as_int.
	Exact bool
	// KeepsPointee says that the result points to the type that the argument
	// points to, as in to_global.
	KeepsPointee bool
	// Variadic is true of printf. Its call goes to Symbol("printf", types), with
	// the types of all arguments after C's default promotions; a float may stay a
	// float, and a pointer to anything but a number is one to Void.
	Variadic bool
}

// Overloads returns a new list of the overloads of a name, which is empty if
// it is no built-in. A pointer parameter has an overload for each address
// space that it accepts, the generic one included.
func Overloads(name string, language Language) []Overload {
	overloads := conversionOverloads(name)
	for _, row := range signatures()[name] {
		overloads = row.expand(overloads, name, language)
	}
	return slices.DeleteFunc(overloads, func(o Overload) bool {
		return !language.has(o.Result) || slices.ContainsFunc(o.Params, func(t Type) bool { return !language.has(t) })
	})
}

// IsVendorName reports whether a name is of the kind that a vendor's extension adds. The
// language does not reserve those, and programs define them for the devices that lack them.
func IsVendorName(name string) bool {
	return strings.HasPrefix(name, "amd_") || strings.HasPrefix(name, "intel_")
}

func (l Language) has(t Type) bool {
	switch {
	case t.Kind == Double && !l.Double:
		return false
	case t.Pointer:
		return t.Space != ir.Generic || l.Version >= 200
	}
	return t.Kind != Half || l.Half
}

// Find returns the overload that has the given parameters, whatever their
// Const, Volatile and Atomic.
func Find(name string, params ...Type) (Overload, bool) {
	for _, o := range Overloads(name, everything()) {
		if slices.EqualFunc(o.Params, params, func(a, b Type) bool { return a.unqualified() == b.unqualified() }) {
			return o, true
		}
	}
	return Overload{}, false
}

// Symbol returns the name under which a module declares the overload.
func (o Overload) Symbol() string { return Symbol(o.Name, o.Params) }

// Declaration returns a new declaration of the overload, for a module to add.
func (o Overload) Declaration() *ir.Function {
	params := make([]ir.Type, len(o.Params))
	for i, t := range o.Params {
		params[i] = t.IR()
	}
	f := ir.NewFunction(o.Symbol(), o.Result.IR(), params...)
	f.Linkage = ir.Builtin
	return f
}

// String spells the overload in OpenCL C.
func (o Overload) String() string { return o.Result.String() + " " + describe(o.Name, o.Params) }

func describe(name string, params []Type) string {
	names := make([]string, len(params))
	for i, t := range params {
		names[i] = t.String()
	}
	return name + "(" + strings.Join(names, ", ") + ")"
}

// Symbol names a built-in and its parameters, as in "vload4.ulong.global.float".
// Saved programs hold symbols, so their form must not change.
func Symbol(name string, params []Type) string {
	symbol := append(make([]byte, 0, 96), name...)
	for _, t := range params {
		switch {
		case t.Pointer:
			symbol = append(append(symbol, '.'), spaceNames[t.Space]...)
		case t.Kind == Image:
			symbol = append(append(symbol, '.'), accessNames[t.Access]...)
		}
		symbol = append(append(symbol, '.'), t.baseName()...)
	}
	return string(symbol)
}

// parseSymbol is the inverse of Symbol.
func parseSymbol(symbol string) (name string, params []Type, ok bool) {
	name, rest, _ := strings.Cut(symbol, ".")
	for rest != "" {
		var word string
		word, rest, _ = strings.Cut(rest, ".")
		space, access := slices.Index(spaceNames[:], word), slices.Index(accessNames[:], word)
		if space >= 0 || access > 0 {
			word, rest, _ = strings.Cut(rest, ".")
		}
		t, ok := ParseType(word)
		if !ok {
			return "", nil, false
		}
		if space >= 0 {
			t = t.PointerIn(ir.Space(space))
		} else if access > 0 {
			t.Access = target.Access(access)
		}
		params = append(params, t)
	}
	return name, params, true
}

// rounding is the mode that a name's suffix asks for.
type rounding uint8

const (
	defaultRounding rounding = iota
	toNearestEven
	towardZero
	towardPositive
	towardNegative
)

var roundingSuffixes = [...]string{"", "_rte", "_rtz", "_rtp", "_rtn"}

func cutRounding(name string) (string, rounding) {
	for mode := toNearestEven; mode <= towardNegative; mode++ {
		if stem, ok := strings.CutSuffix(name, roundingSuffixes[mode]); ok {
			return stem, mode
		}
	}
	return name, defaultRounding
}

// conversion is what the name of a convert_ or as_ function says. There are
// too many of those names to list.
type conversion struct {
	to          Type
	reinterpret bool
	saturate    bool
	rounding    rounding
}

func parseConversion(name string) (c conversion, ok bool) {
	typeName, isConvert := strings.CutPrefix(name, "convert_")
	if isConvert {
		typeName, c.rounding = cutRounding(typeName)
		typeName, c.saturate = strings.CutSuffix(typeName, "_sat")
	} else if typeName, c.reinterpret = strings.CutPrefix(name, "as_"); !c.reinterpret {
		return c, false
	}
	switch {
	case isConvert:
	case typeName == "size_t" || typeName == "uintptr_t":
		typeName = "ulong"
	case typeName == "ptrdiff_t" || typeName == "intptr_t":
		typeName = "long"
	}
	c.to, ok = ParseType(typeName)
	return c, ok && (c.to.Kind.isInt() || c.to.Kind.isFloat() && !c.saturate)
}

func conversionOverloads(name string) (overloads []Overload) {
	c, ok := parseConversion(name)
	if !ok {
		return nil
	}
	add := func(from Type) {
		overloads = append(overloads, Overload{Name: name, Result: c.to, Params: []Type{from}, Exact: c.reinterpret})
	}
	for kind := Char; kind <= Double; kind++ {
		if !c.reinterpret {
			add(Type{Kind: kind, Lanes: c.to.Lanes})
			continue
		}
		for _, lanes := range []int{1, 2, 3, 4, 8, 16} {
			if from := Vector(kind, lanes); from.IR().Padded().Size() == c.to.IR().Padded().Size() {
				add(from)
			}
		}
	}
	return overloads
}
