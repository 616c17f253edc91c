package x86

// VecOp is an instruction with a VEX or an EVEX encoding, or both.
type VecOp struct {
	Name string
	// form lists the fields in the order of the operands: R for ModRM.reg, V for
	// VEX.vvvv, M for ModRM.rm, I for a constant byte and S for a register in that byte.
	form   string
	prefix prefix
	opcode uint16 // the map in the high byte
	flags  vecFlags
	// extension is ModRM.reg where form has no R.
	extension Reg
}

type prefix uint8

const (
	pNone prefix = iota
	p66
	pF3
	pF2
)

// The opcode maps.
const (
	m0F   = 0x100
	m0F38 = 0x200
	m0F3A = 0x300
)

type vecFlags uint16

const (
	w1       vecFlags = 1 << iota // W is set in both encodings
	evexW1                        // W is set under EVEX only
	vexOnly                       // there is no EVEX form
	evexOnly                      // there is no VEX form
	partial                       // the memory operand is not a whole vector
	l0                            // the length is always 128
	l1                            // the length is always 256
	vsib                          // the address's index is a vector register
)

// Vec is the operands of a VecOp.
type Vec struct {
	// Bytes is the vector length: 16, 32 or 64.
	Bytes int
	R, V  Reg
	M     Operand
	Imm   uint8
	// Mask, if not zero, is the mask register that limits the write. Zeroing
	// clears the other lanes of a register instead of keeping them.
	Mask    Reg
	Zeroing bool
}

// Vec appends a vector, mask or BMI instruction. It uses EVEX only if it must.
func (a *Assembler) Vec(op *VecOp, v Vec) {
	hasV, trailing := false, 0
	hasR := false
	for _, field := range []byte(op.form) {
		switch field {
		case 'R':
			hasR = true
		case 'V':
			hasV = true
		case 'I', 'S':
			trailing = 1
		}
	}
	if !hasR {
		v.R = op.extension
	}
	if !hasV {
		v.V = 0
	}
	switch {
	case op.flags&l0 != 0:
		v.Bytes = 16
	case op.flags&l1 != 0:
		v.Bytes = 32
	}
	dispUnit := int32(1)
	if op.flags&evexOnly != 0 || v.Bytes == 64 || v.Mask != 0 ||
		v.R.bit(4)|v.V.bit(4)|v.M.Base.bit(4)|v.M.Index.bit(4) != 0 {
		a.evex(op, v)
		if dispUnit = int32(v.Bytes); op.flags&(partial|vsib) != 0 {
			dispUnit = 0
		}
	} else {
		a.vex(op, v)
	}
	a.Data(byte(op.opcode))
	a.modRM(v.R, v.M, dispUnit, trailing)
	if trailing != 0 {
		a.Data(v.Imm)
	}
}

func (a *Assembler) vex(op *VecOp, v Vec) {
	last := ^byte(v.V)&15<<3 | byte(v.Bytes/32)<<2 | byte(op.prefix)
	extensions := v.R.bit(3)<<7 | v.M.Index.bit(3)<<6 | v.M.Base.bit(3)<<5
	opcodeMap := byte(op.opcode >> 8)
	switch {
	case op.flags&w1 != 0:
		a.Data(0xc4, ^extensions&0xe0|opcodeMap, 0x80|last)
	case opcodeMap == 1 && extensions&0x60 == 0:
		a.Data(0xc5, ^extensions&0x80|last)
	default:
		a.Data(0xc4, ^extensions&0xe0|opcodeMap, last)
	}
}

func (a *Assembler) evex(op *VecOp, v Vec) {
	if op.flags&vexOnly != 0 {
		panic("x86: " + op.Name + " has no EVEX form")
	}
	x, highV := v.M.Index.bit(3), v.V.bit(4)
	switch {
	case !v.M.Memory:
		x = v.M.Base.bit(4)
	case op.flags&vsib != 0:
		highV = v.M.Index.bit(4)
	}
	first := ^(v.R.bit(3)<<7|x<<6|v.M.Base.bit(3)<<5|v.R.bit(4)<<4)&0xf0 | byte(op.opcode>>8)
	second := ^byte(v.V)&15<<3 | 4 | byte(op.prefix)
	if op.flags&(w1|evexW1) != 0 {
		second |= 0x80
	}
	third := byte(v.Bytes/32)<<5 | (highV^1)<<3 | byte(v.Mask)
	if v.Zeroing {
		third |= 0x80
	}
	a.Data(0x62, first, second, third)
}
