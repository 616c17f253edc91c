package builtins

// These serve the tests that need the front end, which imports this package.

var (
	AllNames   = allNames
	Everything = everything
)

func (k Kind) Bits() int      { return k.bits() }
func (k Kind) IsFloat() bool  { return k.isFloat() }
func (k Kind) IsSigned() bool { return k.isSigned() }
func (k Kind) Signed() Kind   { return k.signed() }
func (k Kind) Unsigned() Kind { return k.unsigned() }
