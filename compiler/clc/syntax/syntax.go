// Package syntax is the tree that the parser makes of OpenCL C: what was written,
// with no names resolved and no types.
package syntax

import (
	"gocl/compiler/clc/source"
	"gocl/compiler/clc/token"
)

// ExprKind is a form of expression.
type ExprKind uint8

// The expressions, with the fields of Expr that they use.
const (
	Ident        ExprKind = iota // Name
	Literal                      // Op is Number, CharLiteral, StringLiteral, True or False; Name
	Paren                        // (X)
	Prefix                       // Op X; also sizeof, _Alignof and vec_step, whose X may be a TypeName
	Postfix                      // X Op
	Binary                       // X Op Y, with assignments and the comma
	Conditional                  // X ? Y : Z, where Y may be nil
	Cast                         // (Type)X
	Compound                     // (Type)X, where X is a List
	Call                         // X(Args), where an argument may be a TypeName
	Index                        // X[Y]
	Member                       // X Op Name, with Dot or Arrow
	Statements                   // (Body)
	BlockLiteral                 // ^Type Body, where Type may lack specifiers and is a function's
	Generic                      // _Generic(X, Args), each an Association
	Association                  // Type: X, where Type is nil for the default
	TypeName                     // Type
	List                         // {Args}, an initialiser
	Designated                   // Args = X, in a List; Args are the two kinds below
	AtField                      // .Name
	AtIndex                      // [X] or [X ... Y]
)

// Expr is an expression or an initialiser. A string's Name holds the bytes that
// it stands for, four for each character if IsWide, and is not interned.
type Expr struct {
	Kind   ExprKind
	Op     token.Kind
	IsWide bool
	// InMacro says that the token at Pos came out of a macro.
	InMacro bool
	Pos     source.Pos
	Name    *token.Name
	X, Y, Z *Expr
	Args    []*Expr
	Type    *Decl
	Body    *Stmt
}

// StmtKind is a form of statement.
type StmtKind uint8

// The statements, with the fields of Stmt that they use.
const (
	Empty       StmtKind = iota
	Expression           // X;
	Declaration          // Decl
	Block                // {List}
	If                   // if (X) Body else Else
	For                  // for (Init X; Y) Body, and while (X) Body; Unroll
	Do                   // do Body while (X); Unroll
	Switch               // switch (X) Body
	Case                 // case X ... Y: Body, where Y may be nil, and X is nil for default
	Label                // Name: Body
	Goto                 // goto Name;
	Break
	Continue
	Return   // return X;
	Assemble // asm(Assembly);
)

// Stmt is a statement.
type Stmt struct {
	Kind StmtKind
	// NoContract says that FP_CONTRACT is off where the statement starts.
	NoContract bool
	// End is the closing brace of a Block.
	Pos, End         source.Pos
	Name             *token.Name
	X, Y             *Expr
	Init, Body, Else *Stmt
	List             []*Stmt
	Decl             *Decl
	Unroll           *Unroll
	Assembly         *Assembly
}

// Unroll is a pragma or an attribute that concerns a loop.
type Unroll struct {
	Never bool
	// Count is nil to unroll fully.
	Count *Expr
}

// Decl is a declaration, a function's definition, a parameter or the name of a
// type. The last three have exactly one Declarator.
type Decl struct {
	Specifiers
	Declarators []*Declarator
	Body        *Stmt
	// Assertion is the condition of a _Static_assert, which has nothing but a Message.
	Assertion *Expr
	Message   string
	// EnablesDoubles says that a pragma has enabled cl_khr_fp64 for an external declaration.
	EnablesDoubles bool
}

// Specifiers are what a declaration says before its declarators.
type Specifiers struct {
	Pos source.Pos
	// Storage is from Typedef to Register, and Basic from Void to AutoType; either may be zero.
	Storage, Basic                                token.Kind
	Inline, Kernel, Pipe, Short, Signed, Unsigned bool
	// Unknown says that the parser reported an unknown type name.
	Unknown    bool
	Longs      uint8
	Qualifiers Qualifiers
	TypeName   *token.Name
	Tagged     *Tagged
	Typeof     *Expr
	Attributes []Attribute
}

// AddAttributes also takes those that name an address space as qualifiers.
func (s *Specifiers) AddAttributes(list []Attribute) {
	for _, a := range list {
		if space, isSpace := spaceAttribute(a.Name); isSpace {
			s.Qualifiers.Add(space)
		}
	}
	s.Attributes = append(s.Attributes, list...)
}

// HasType reports whether any of the specifiers names a type.
func (s *Specifiers) HasType() bool { return s.HasBase() || s.HasWidth() }

// HasBase reports whether a specifier other than those of HasWidth names a type.
func (s *Specifiers) HasBase() bool {
	return s.Basic != 0 || s.TypeName != nil || s.Tagged != nil || s.Typeof != nil || s.Unknown
}

// HasWidth reports whether there is a short, long, signed or unsigned.
func (s *Specifiers) HasWidth() bool { return s.Short || s.Longs > 0 || s.Signed || s.Unsigned }

// Qualifiers is a set of the keywords for which token.Kind.IsQualifier holds.
type Qualifiers uint16

// Add adds a qualifier.
func (q *Qualifiers) Add(k token.Kind) { *q |= 1 << (k - token.Const) }

// Has reports whether a qualifier is in the set.
func (q Qualifiers) Has(k token.Kind) bool { return q&(1<<(k-token.Const)) != 0 }

// Tagged is a struct, union or enum specifier.
type Tagged struct {
	Keyword token.Kind
	HasBody bool
	Pos     source.Pos
	// Tag may be nil.
	Tag     *token.Name
	Members []*Decl
	// Enumerators have a Name and may have an Init.
	Enumerators []*Declarator
	// Underlying names the type of an enumeration, or is nil.
	Underlying *Decl
	Attributes []Attribute
	// Pack is the alignment to which #pragma pack limits the members, or zero.
	Pack int64
	// IsMS says that #pragma ms_struct is on.
	IsMS bool
}

// Declarator declares one name, which is nil if it is abstract.
type Declarator struct {
	Name *token.Name
	Pos  source.Pos
	// Steps derive the name's type from that of the specifiers, in this order.
	Steps      []Step
	Attributes []Attribute
	Init       *Expr
}

// Step is a *, ^, [] or () of a declarator.
type Step struct {
	// Op is Star, Xor, LBracket or LParen.
	Op         token.Kind
	IsVariadic bool
	// HasOnlyNames says that Params are a K&R list that no definition has given types.
	HasOnlyNames bool
	Qualifiers   Qualifiers
	Pos          source.Pos
	// Length is an array's, and may be nil.
	Length *Expr
	Params []*Decl
}

// Attribute is a GNU attribute for which KnownAttribute holds, or an _Alignas
// under the name "aligned".
type Attribute struct {
	Name string
	Pos  source.Pos
	Args []*Expr
	// IsKeyword marks an _Alignas.
	IsKeyword bool
}

// KnownAttribute reports whether an attribute has an effect. Others are skipped.
func KnownAttribute(name string) bool {
	switch name {
	case "aligned", "packed", "ms_struct", "overloadable", "weak", "ext_vector_type", "vector_size", "mode", "cleanup", "opencl_unroll_hint",
		"always_inline", "noinline", "noreturn", "unused", "used",
		"alias", "transparent_union", "reqd_work_group_size", "work_group_size_hint", "vec_type_hint", "intel_reqd_sub_group_size":
		return true
	}
	_, isSpace := spaceAttribute(name)
	return isSpace
}

// spaceAttribute returns the qualifier that an attribute such as opencl_global stands for.
func spaceAttribute(name string) (space token.Kind, ok bool) {
	for space = token.PrivateSpace; space <= token.GenericSpace; space++ {
		if name == "opencl_"+space.String() {
			return space, true
		}
	}
	return 0, false
}
