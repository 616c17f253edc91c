// Package check gives syntax its meaning. It resolves names, applies the typing
// rules of OpenCL C, and builds a tree that lowers without further errors.
//
// Where the specification leaves room, it follows clang. An error abandons the
// statement or the declarator in which it is found. A name whose declaration was
// abandoned is broken: its uses are abandoned too, but not reported.
package check

import (
	"sync"

	"gocl/compiler/builtins"
	"gocl/compiler/clc/slab"
	"gocl/compiler/clc/source"
	"gocl/compiler/clc/syntax"
	"gocl/compiler/clc/token"
	"gocl/compiler/clc/tree"
	"gocl/compiler/clc/types"
	"gocl/compiler/ir"
	"gocl/target"
)

// These bound the height of expressions and of types, and so all recursion over them.
const maxDepth, maxTypeDepth = 50_000, 256

// Config describes the language to check.
type Config struct {
	builtins.Language
	// Generic and GlobalVariables say that the language has the generic address
	// space, and program-scope variables in the global one.
	Generic, GlobalVariables bool
	// Pipes and Enqueue say that it has pipes, and blocks with device-side enqueue.
	Pipes, Enqueue bool
	// Debug has enqueue_kernel say why it fails.
	Debug bool
	// UnitID returns a number that no other unit of a program has.
	UnitID func() uint64
	// SingleConstants gives type float to floating-point literals with no suffix.
	SingleConstants bool
	UniformGroups   bool
	// ISA decides whose inline assembly and intrinsics the program may use. It may be zero.
	ISA target.ISA
}

// Checker checks one translation unit.
type Checker struct {
	Config
	// Unit is valid if the log has no error.
	Unit tree.Unit
	log  *source.Log

	names token.Scopes[*entity]
	tags  token.Scopes[*tag]
	// linked holds the entities with linkage, whatever scope declared them.
	linked   token.Table[*entity]
	implicit token.Table[implicit]
	// numbers remembers the value of each spelling.
	numbers token.Table[*tree.Expr]
	// overloads holds the built-ins that were called, by name.
	overloads map[string]*overloadSet
	// initialised holds the program-scope variables that have their initialiser.
	initialised map[*tree.Variable]bool
	aliases     []alias
	// closures holds the literal that each type of block belongs to.
	closures   map[*types.Core]*closure
	blockCount int

	function functionState
	depth    int
	// inferred is the initialiser of an __auto_type, which is checked ahead of its variable.
	inferred struct {
		from  *syntax.Expr
		value *tree.Expr
	}
	// doubleLiterals says that a floating-point literal with no suffix is a double.
	doubleLiterals bool
	// dataBytes and stores count what all initialisers hold.
	dataBytes, stores int64

	exprs     slab.Slab[tree.Expr]
	exprLists slab.Slab[*tree.Expr]
	stmts     slab.Slab[tree.Stmt]
	stmtLists slab.Slab[*tree.Stmt]
	variables slab.Slab[tree.Variable]
	entities  slab.Slab[entity]
	guards    slab.Slab[guard]
}

// entity is what an ordinary identifier means: at most one of its fields is set.
type entity struct {
	variable   *tree.Variable
	functions  []overload
	typedef    types.Type
	enumerator *tree.Expr
}

// implicit is what a name means if the program does not declare it.
type implicit struct {
	settled bool
	// entity is nil unless the name is a type or an enumerator.
	entity *entity
}

// New returns a checker at the start of a translation unit.
func New(log *source.Log, config Config) *Checker {
	config.UnitID = sync.OnceValue(config.UnitID)
	return &Checker{Config: config, log: log}
}

// Declare checks an external declaration, and keeps no reference to it.
func (c *Checker) Declare(decl *syntax.Decl) {
	c.doubleLiterals = c.Double && !c.SingleConstants && (c.Version >= 120 || decl.EnablesDoubles)
	c.declaration(decl)
}

// IsType reports whether a name is a type that needs no declaration.
func (c *Checker) IsType(name *token.Name) bool {
	e := c.predeclared(name)
	return e != nil && e.typedef.Core != nil
}

func (c *Checker) predeclared(name *token.Name) *entity {
	slot := c.implicit.At(name)
	if slot.settled {
		return slot.entity
	}
	slot.settled = true
	if t, ok := types.Named(name.Text, c.Version); ok {
		slot.entity = &entity{typedef: t}
	} else if value, ok := predeclaredEnumerator(name.Text); ok {
		slot.entity = &entity{enumerator: c.intConst(types.Int, value, 0)}
	}
	return slot.entity
}

func predeclaredEnumerator(name string) (value int64, ok bool) {
	switch name {
	case "memory_order_relaxed":
		return builtins.MemoryOrderRelaxed, true
	case "memory_order_acquire":
		return builtins.MemoryOrderAcquire, true
	case "memory_order_release":
		return builtins.MemoryOrderRelease, true
	case "memory_order_acq_rel":
		return builtins.MemoryOrderAcqRel, true
	case "memory_order_seq_cst":
		return builtins.MemoryOrderSeqCst, true
	case "memory_scope_work_item":
		return builtins.MemoryScopeWorkItem, true
	case "memory_scope_sub_group":
		return builtins.MemoryScopeSubGroup, true
	case "memory_scope_work_group":
		return builtins.MemoryScopeWorkGroup, true
	case "memory_scope_device":
		return builtins.MemoryScopeDevice, true
	case "memory_scope_all_devices", "memory_scope_all_svm_devices":
		return builtins.MemoryScopeAllDevices, true
	}
	return 0, false
}

// lookup returns what a name means here, or nil.
func (c *Checker) lookup(name *token.Name) *entity {
	e, declared := c.names.Lookup(name)
	if !declared {
		return c.predeclared(name)
	}
	if e == nil {
		c.log.Abandon()
	}
	return e
}

// bind declares a name that the innermost scope must not have yet.
func (c *Checker) bind(name *token.Name, pos source.Pos, meaning entity) {
	if old, _ := c.names.Innermost(name); old != nil {
		c.fail(pos, "redefinition of '%s'", name.Text)
	}
	e := c.entities.New()
	*e = meaning
	c.names.Bind(name, e)
}

// declaring runs the declaration of a name, and leaves the name broken if that fails early.
func (c *Checker) declaring(name *token.Name, declare func()) {
	if !c.attempt(declare) && name != nil {
		if _, bound := c.names.Innermost(name); !bound {
			c.names.Bind(name, nil)
		}
	}
}

func (c *Checker) openScope() {
	c.names.Open()
	c.tags.Open()
}

func (c *Checker) closeScope() {
	c.names.Close()
	c.tags.Close()
}

func (c *Checker) fail(pos source.Pos, format string, args ...any) { c.log.Failf(pos, format, args...) }

// attempt reports whether work was not abandoned.
func (c *Checker) attempt(work func()) bool {
	depth, scopes := c.depth, c.names.Depth()
	ok := c.log.Attempt(work)
	for c.depth = depth; c.names.Depth() > scopes; {
		c.closeScope()
	}
	return ok
}

func (c *Checker) descend(pos source.Pos) {
	if c.depth++; c.depth > maxDepth {
		c.log.Fatalf(pos, "an expression exceeds the limit of %d levels", maxDepth)
	}
}

// defaultSpace is where a pointer points if its type does not say.
func (c *Checker) defaultSpace() ir.Space {
	if c.Generic {
		return ir.Generic
	}
	return ir.Private
}
