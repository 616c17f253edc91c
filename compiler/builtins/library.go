package builtins

import (
	"fmt"
	"slices"
	"sync"

	"gocl/compiler/ir"
	"gocl/target"
)

// Compiler turns a piece of the library into IR. It reads the source as the
// latest OpenCL C with half, double and Language.Library, rounds division
// correctly, and keeps every function that is not static.
type Compiler func(name, source string) (*ir.Module, error)

// Library supplies built-ins, and keeps those that it has compiled. It is safe
// for concurrent use.
type Library struct {
	compile Compiler

	mu        sync.Mutex
	instances map[instance]func() (*ir.Function, error)
}

// instance is everything that decides the code of a definition.
type instance struct {
	symbol       string
	flags        ir.Flags
	isa          target.ISA
	double       bool
	subGroupSize int
}

// NewLibrary returns a library that has compiled nothing yet.
func NewLibrary(compile Compiler) *Library {
	return &Library{compile: compile, instances: map[instance]func() (*ir.Function, error){}}
}

// Define replaces every call of an ir.Builtin declaration, drops those
// declarations, and adds the internal functions and variables that this takes.
// A call's flags choose among the library's code: ir.Unsafe, ir.Finite, and
// those that a primitive's operations take. Define also sets each kernel's
// SubGroupSize; a required one must be among the target's SubGroupSizes.
func (l *Library) Define(m *ir.Module, t *target.Target) error { return l.define(m, t, false) }

// DefineForTextures is Define for the variants whose images are textures.
func (l *Library) DefineForTextures(m *ir.Module, t *target.Target) error {
	return l.define(m, t, true)
}

func (l *Library) define(m *ir.Module, t *target.Target, textures bool) error {
	link := linker{
		library: l, module: m, target: t, textures: textures, subGroupSizes: assignSubGroupSizes(m, t),
		bodies: map[instance]*ir.Function{}, copies: map[*ir.Function]*ir.Function{}, recordWriters: map[string]*recordWriter{},
	}
	// The list grows by the definitions that calls need.
	for i := 0; i < len(m.Functions) && link.err == nil; i++ {
		link.replaceCalls(m.Functions[i])
	}
	m.Functions = slices.DeleteFunc(m.Functions, func(f *ir.Function) bool { return f.Linkage == ir.Builtin })
	return link.err
}

// body returns an instance's function, which callers must not change.
func (l *Library) body(key instance, d match) (*ir.Function, error) {
	l.mu.Lock()
	compiled := l.instances[key]
	if compiled == nil {
		compiled = sync.OnceValues(func() (*ir.Function, error) { return l.compileBody(key, d) })
		l.instances[key] = compiled
	}
	l.mu.Unlock()
	return compiled()
}

func (l *Library) compileBody(key instance, d match) (*ir.Function, error) {
	m, err := l.compile(key.symbol, d.source(key))
	if err != nil {
		return nil, fmt.Errorf("the built-in %s does not compile: %w", key.symbol, err)
	}
	var body *ir.Function
	prefix := fmt.Sprintf("%s.%x.%d", key.symbol, uint16(key.flags), key.subGroupSize)
	for _, f := range m.Functions {
		switch {
		case f.Name == bodyName:
			body, f.Name = f, prefix
		case f.Linkage != ir.Builtin:
			f.Name = prefix + "." + f.Name
		}
		f.ForgetPositions()
	}
	for _, variable := range m.Variables {
		variable.Name = "__gocl." + variable.Name
	}
	if body == nil {
		return nil, fmt.Errorf("the built-in %s has no body", key.symbol)
	}
	return body, nil
}
