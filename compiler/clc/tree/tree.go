// Package tree is a checked program: names are resolved, every expression has
// a type, conversions are explicit and scalar constants are folded.
package tree

import (
	"gocl/compiler/builtins"
	"gocl/compiler/clc/source"
	"gocl/compiler/clc/token"
	"gocl/compiler/clc/types"
	"gocl/compiler/ir"
	"gocl/target"
)

// Unit is a translation unit, with its parts in the order of their first declarations.
type Unit struct {
	Functions []*Function
	// Variables holds those with linkage.
	Variables []*Variable
}

// Function is a function of the program, or one overload of a built-in.
type Function struct {
	// Name is the symbol, which tells overloads apart.
	Name    string
	Pos     source.Pos
	Type    types.Type
	Linkage ir.Linkage
	Kernel  *target.Kernel
	Builtin *builtins.Overload
	Hints   ir.Hints
	// These serve warnings. HasBarrier says that every call reaches one.
	NeverReturns, HasBarrier, MayBeUnused bool
	// The rest is set by the definition.
	Params []*Variable
	Body   *Stmt
	// Slots bounds Variable.Slot and the slots of Bind; Labels bounds Stmt.Label.
	Slots, Labels int
}

// Variable is a variable, a parameter, a string or a compound literal.
type Variable struct {
	Name  string
	Pos   source.Pos
	Type  types.Type
	Align int64
	// Space is where the variable is kept: that of its type, or Constant for a
	// private table that nothing can change.
	Space   ir.Space
	Linkage ir.Linkage
	// Value is the Const that a constant scalar always holds, or nil.
	Value *Expr

	// Slot numbers a private variable within its function, the Owner.
	Slot  int
	Owner *Function
	// Varies says that a private variable may hold other values than its first:
	// it is assigned, its address is taken, or a jump may pass its declaration.
	Varies bool
	// Init is a private variable's initialiser.
	Init []Store

	// Data and Pointers initialise any other variable, as in ir.Variable. Data
	// goes on past the type's size for the elements of a flexible array.
	Data     []byte
	Pointers []Relocation

	Usage
}

// Usage is what warnings need to know of a variable.
type Usage struct {
	// Uses counts the times that it is named, and Sets the statements that only assign it.
	Uses, Sets int32
	// UnsetRead is the first read with no write before it in the text, or zero.
	UnsetRead    source.Pos
	IsReadInLoop bool
	// IsBare says that it has no initialiser, and IsArrayParameter that it is a pointer written as an array.
	IsBare, IsArrayParameter, MayBeUnused bool
}

// Store initialises part of a variable. Later ones overwrite earlier ones.
type Store struct {
	Offset int64
	// Value is nil for Size bytes of zero.
	Value *Expr
	Size  int64
}

// Relocation puts the address of Target, plus Addend, at Offset.
type Relocation struct {
	Offset int64
	Target *Variable
	Addend int64
}

// Op is what an Expr computes.
type Op uint8

// The operations, with the fields of Expr that they use. Unless noted, operands
// have the type of the result. An operation from Var to Swizzle names a place,
// which is read wherever a value is needed.
const (
	Const Op = iota // Bits: a scalar, extended to 64 bits if it is an integer

	Var     // Var
	Literal // Var, which is initialised here
	Deref   // *X
	Member  // of the record X, at offset Bits
	Element // X[Y], of an array or a vector; Y is any integer
	Swizzle // lanes of X, four Bits for each; a lane of the padding is undefined

	AddressOf // the place X
	Advance   // the pointer X + or - the integer Y, by Operator
	Distance  // X - Y, of pointers
	Convert   // X, lane by lane, or to void
	Bitcast   // X, of the same size
	Splat     // the scalar X in every lane
	Concat    // the lanes of Args, which are scalars or vectors

	Negate     // X
	Arithmetic // X Operator Y, from Plus to Shr; a shift's count is still to be masked
	Compare    // X Operator Y, of one type: an int that is 0 or 1, or lanes that are 0 or -1
	Logical    // X && Y or X || Y, by Operator, of any scalars: an int
	Choose     // X ? Y : Z, with any scalar X
	Select     // Y in the lanes where X is negative, and Z in the others

	Assign // X = Y
	Update // X = Y, where Y may read X's old value from slot Bits
	Bind   // X, which is also put in slot Bits
	Bound  // the value in slot Bits; X is what a Bind put there, and is not evaluated again
	Comma  // X, Y

	Call        // Func(Args)
	Statements  // Body, then X unless that is nil
	Expect      // X, which is likely to be Bits
	Unreachable // nothing
	CopyMemory  // to the pointer X from the pointer Y, Z bytes; it gives X
	MoveMemory  // likewise, where the two may overlap
	SetMemory   // likewise, with the uchar Y
)

// Expr is an expression.
type Expr struct {
	Op       Op
	Operator token.Kind
	// IsLvalue says that the expression may be assigned or have its address
	// taken, if its type allows.
	IsLvalue bool
	Literal  Spelling
	Pos      source.Pos
	// Type keeps the qualifiers of a place.
	Type    types.Type
	X, Y, Z *Expr
	Bits    uint64
	Args    []*Expr
	Var     *Variable
	Func    *Function
	Body    *Stmt
}

// Spelling says how a Const was written.
type Spelling uint8

// The spellings.
const (
	NoLiteral Spelling = iota
	Decimal            // an integer
	OtherLiteral
)

// SwizzleLane returns the lane of X that lane i of a Swizzle is.
func (e *Expr) SwizzleLane(i int) int { return int(e.Bits >> (4 * i) & 15) }

// StmtKind is what a Stmt does.
type StmtKind uint8

// The statements, with the fields of Stmt that they use. A nil Stmt does nothing.
const (
	Block    StmtKind = iota // List
	Evaluate                 // X
	Declare                  // Var, which is private
	If                       // if (X) Body else Else
	For                      // for (; X; Y) Body, where X and Y may be nil; Unroll
	Do                       // do Body while (X); Unroll
	Switch                   // on X, an integer of 32 or 64 bits, to Cases; Body
	Labelled                 // Label: Body
	Goto                     // Label
	Break
	Continue
	Return   // X, which may be nil
	Assemble // Assembly
)

// Stmt is a statement.
type Stmt struct {
	Kind StmtKind
	// NoContract says that FP_CONTRACT is off.
	NoContract bool
	Pos        source.Pos
	// Unroll is as in ir.Block.
	Unroll     int32
	Label      int32
	X, Y       *Expr
	Body, Else *Stmt
	List       []*Stmt
	Var        *Variable
	Cases      []Case
	Assembly   *Assembly
}

// Case sends the values from First to Last, or all others, to a label.
type Case struct {
	IsDefault   bool
	Label       int32
	Pos         source.Pos
	First, Last uint64
}
