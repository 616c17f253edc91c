// Package token defines the tokens of OpenCL C, their interned spellings, and
// the values of literals.
package token

import "gocl/compiler/clc/source"

// Token is a preprocessing token. Keywords are identifiers until the parser sees them.
type Token struct {
	// Name is the spelling of an identifier, a literal or a stray character.
	Name  *Name
	Pos   source.Pos
	Kind  Kind
	Flags Flags
	// Param is the index of a MacroParam.
	Param uint16
}

// Flags are what the preprocessor must know of a token's surroundings.
type Flags uint8

// The flags.
const (
	AfterSpace Flags = 1 << iota
	StartsLine
	NoExpand // it named a macro within that macro's own expansion
	InMacro  // it came out of an expansion
)

// Is reports whether the token is the given identifier.
func (t Token) Is(identifier string) bool { return t.Kind == Ident && t.Name.Text == identifier }

func (t Token) String() string {
	if t.Name != nil {
		return t.Name.Text
	}
	return t.Kind.String()
}

// Kind is a class of tokens.
type Kind uint8

// The kinds of token.
const (
	EOF Kind = iota // also the end of a directive, or of a macro's argument
	Ident
	Number
	CharLiteral
	StringLiteral
	Stray
	MacroParam
	Pragma // followed by the pragma's tokens and a PragmaEnd
	PragmaEnd

	LParen
	RParen
	LBracket
	RBracket
	LBrace
	RBrace
	Dot
	Arrow
	Ellipsis
	Comma
	Semicolon
	Colon
	Question
	Hash
	HashHash
	Inc
	Dec
	Not
	Tilde
	AndAnd
	OrOr
	Eq
	Ne
	Lt
	Le
	Gt
	Ge
	Assign

	Plus
	Minus
	Star
	Slash
	Percent
	And
	Or
	Xor
	Shl
	Shr

	// In the order of their operators.

	PlusAssign
	MinusAssign
	StarAssign
	SlashAssign
	PercentAssign
	AndAssign
	OrAssign
	XorAssign
	ShlAssign
	ShrAssign

	Break
	Case
	Continue
	Default
	Do
	Else
	For
	Goto
	If
	Return
	Switch
	While
	Asm
	Sizeof
	Alignof
	VecStep
	Generic
	True
	False
	Extension
	StaticAssert

	// Declaration specifiers come last.

	Typedef
	Extern
	Static
	Auto
	Register
	Inline
	Noreturn
	Kernel
	Attribute
	Alignas
	Void
	Bool
	Char
	Int
	Half
	Float
	Double
	AutoType
	Short
	Long
	Signed
	Unsigned
	Struct
	Union
	Enum
	Typeof

	// Qualifiers.

	Const
	Volatile
	Restrict
	PrivateSpace
	GlobalSpace
	ConstantSpace
	LocalSpace
	GenericSpace
	ReadOnly
	WriteOnly
	ReadWrite

	kindCount
)

var spellings = [kindCount]string{
	EOF: "end of input", Ident: "identifier", Number: "number", CharLiteral: "character", StringLiteral: "string literal",
	Pragma: "#pragma", PragmaEnd: "end of #pragma",

	LParen: "(", RParen: ")", LBracket: "[", RBracket: "]", LBrace: "{", RBrace: "}", Dot: ".", Arrow: "->",
	Ellipsis: "...", Comma: ",", Semicolon: ";", Colon: ":", Question: "?", Hash: "#", HashHash: "##",
	Inc: "++", Dec: "--", Not: "!", Tilde: "~", AndAnd: "&&", OrOr: "||",
	Eq: "==", Ne: "!=", Lt: "<", Le: "<=", Gt: ">", Ge: ">=", Assign: "=",
	Plus: "+", Minus: "-", Star: "*", Slash: "/", Percent: "%", And: "&", Or: "|", Xor: "^", Shl: "<<", Shr: ">>",
	PlusAssign: "+=", MinusAssign: "-=", StarAssign: "*=", SlashAssign: "/=", PercentAssign: "%=",
	AndAssign: "&=", OrAssign: "|=", XorAssign: "^=", ShlAssign: "<<=", ShrAssign: ">>=",

	Break: "break", Case: "case", Continue: "continue", Default: "default", Do: "do", Else: "else", For: "for",
	Goto: "goto", If: "if", Return: "return", Switch: "switch", While: "while", Asm: "__asm__",
	Sizeof: "sizeof", Alignof: "_Alignof", VecStep: "vec_step", Generic: "_Generic", True: "true", False: "false",
	Extension: "__extension__", StaticAssert: "_Static_assert",

	Typedef: "typedef", Extern: "extern", Static: "static", Auto: "auto", Register: "register", Inline: "inline",
	Noreturn: "_Noreturn", Kernel: "kernel", Attribute: "__attribute__", Alignas: "_Alignas",
	Void: "void", Bool: "bool", Char: "char", Int: "int", Half: "half", Float: "float", Double: "double",
	AutoType: "__auto_type", Short: "short", Long: "long", Signed: "signed", Unsigned: "unsigned",
	Struct: "struct", Union: "union", Enum: "enum", Typeof: "typeof",
	Const: "const", Volatile: "volatile", Restrict: "restrict",
	PrivateSpace: "private", GlobalSpace: "global", ConstantSpace: "constant", LocalSpace: "local", GenericSpace: "generic",
	ReadOnly: "read_only", WriteOnly: "write_only", ReadWrite: "read_write",
}

func (k Kind) String() string { return spellings[k] }

// IsKeyword reports whether the kind is a reserved word.
func (k Kind) IsKeyword() bool { return k >= Break }

// IsSpecifier reports whether the kind is a keyword that may start a declaration.
func (k Kind) IsSpecifier() bool { return k >= Typedef }

// IsQualifier reports whether the kind is a type, address space or access qualifier.
func (k Kind) IsQualifier() bool { return k >= Const }

// IsAssignment reports whether the kind is = or a compound assignment.
func (k Kind) IsAssignment() bool { return k == Assign || k >= PlusAssign && k <= ShrAssign }

// Operator returns the operator of a compound assignment.
func (k Kind) Operator() Kind { return k - PlusAssign + Plus }

// WithAssignment is the inverse of Operator.
func (k Kind) WithAssignment() Kind { return k - Plus + PlusAssign }

var precedences = [kindCount]uint8{
	OrOr: 1, AndAnd: 2, Or: 3, Xor: 4, And: 5, Eq: 6, Ne: 6, Lt: 7, Le: 7, Gt: 7, Ge: 7,
	Shl: 8, Shr: 8, Plus: 9, Minus: 9, Star: 10, Slash: 10, Percent: 10,
}

// Precedence is positive for the binary operators from || to *, and higher for
// those that bind tighter.
func (k Kind) Precedence() int { return int(precedences[k]) }
