// Package asm reads the strings of GNU C's assembly statements, in the dialects
// of NVIDIA and AMD: their templates, their constraints, and what the code may do.
// The instructions themselves are left to the vendor's assembler.
package asm

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gocl/compiler/ir"
	"gocl/target"
)

// Supported reports whether programs for an instruction set may hold assembly.
func Supported(isa target.ISA) bool { return isa == target.PTX || isa == target.AMDGPU }

// Translate turns a template into an ir.Assembly's Text. There is a name, which
// may be empty, for each operand.
func Translate(isa target.ISA, template string, names []string) (string, error) {
	var text strings.Builder
	for {
		plain, rest, found := strings.Cut(template, "%")
		text.WriteString(strings.ReplaceAll(plain, "$", "$$"))
		if !found {
			return text.String(), nil
		}
		replacement, length, err := escape(isa, rest, names)
		if err != nil {
			return "", err
		}
		text.WriteString(replacement)
		template = rest[length:]
	}
}

// escape translates what follows a percent sign, and says how much of it that took.
func escape(isa target.ISA, rest string, names []string) (replacement string, length int, err error) {
	switch {
	case rest == "":
		return "", 0, errors.New("the assembly ends with a lone '%'")
	case strings.ContainsAny(rest[:1], "%{|}"):
		return rest[:1], 1, nil
	case rest[0] == '=':
		return "${:uid}", 1, nil
	case rest[0] == '[':
		name, _, closed := strings.Cut(rest[1:], "]")
		if operand := slices.Index(names, name); closed && name != "" && operand >= 0 {
			return fmt.Sprintf("${%d}", operand), len(name) + 2, nil
		}
		return "", 0, fmt.Errorf("the assembly has no operand named '%s'", name)
	}
	digits := rest[:len(rest)-len(strings.TrimLeft(rest, "0123456789"))]
	switch operand, err := strconv.Atoi(digits); {
	case digits == "" && isa == target.PTX:
		return "%", 0, nil // as in %laneid, which NVIDIA's compilers take with a single percent sign
	case digits == "":
		return "", 0, fmt.Errorf("the operand modifier '%%%c' is not supported", rest[0])
	case err != nil || operand >= len(names):
		return "", 0, fmt.Errorf("the assembly has no operand %%%s", digits)
	default:
		return fmt.Sprintf("${%d}", operand), len(digits), nil
	}
}

// Register returns the type in which a constraint, less its '=', '+' and '&', holds
// a value of up to eight bytes. Integers are extended or cut to it, and other values keep their bits.
func Register(isa target.ISA, constraint string, value ir.Type) (ir.Type, error) {
	size := value.Padded().Size()
	if isa == target.AMDGPU {
		return amdRegister(constraint, value, size)
	}
	register, known := map[string]ir.Type{"h": ir.I16, "r": ir.I32, "l": ir.I64, "f": ir.F32, "d": ir.F64}[constraint]
	isInteger := !value.IsVector() && !value.IsFloat() && !value.IsPointer()
	switch {
	case constraint == "n" || constraint == "i":
		return immediate(value)
	case !known:
		return ir.Void, fmt.Errorf("'%s' is no constraint of PTX", constraint)
	case register.IsInt() && isInteger, register.Size() == size && (register.IsInt() || !value.IsPointer()),
		register == ir.I32 && value == ir.Pointer(ir.Local):
		return register, nil
	}
	return ir.Void, fmt.Errorf("the constraint '%s' needs a value of %d bytes, not %d", constraint, register.Size(), size)
}

func amdRegister(constraint string, value ir.Type, size int) (ir.Type, error) {
	switch {
	case ir.IsImmediate(constraint):
		return immediate(value)
	case !isNumberedRegister(constraint) && (constraint == "" || strings.Trim(constraint, "vsar") != ""):
		return ir.Void, fmt.Errorf("'%s' is no constraint of AMD's assembly", constraint)
	case value == ir.F32 || value == ir.F64:
		return value, nil
	case size == 8 && value != ir.Pointer(ir.Local) && value != ir.Pointer(ir.Private):
		return ir.I64, nil
	}
	return ir.I32, nil
}

// isNumberedRegister takes {v4} or {s[2:3]}. LLVM can end the process at a special register, such as {exec}.
func isNumberedRegister(constraint string) bool {
	last := len(constraint) - 1
	return last > 2 && constraint[0] == '{' && constraint[last] == '}' && strings.ContainsAny(constraint[1:2], "vsa") &&
		strings.Trim(constraint[2:last], "0123456789[:]") == ""
}

func immediate(value ir.Type) (ir.Type, error) {
	switch {
	case value.IsVector() || value.IsPointer():
		return ir.Void, errors.New("an immediate operand must be a number")
	case value.Bits() < 32 && !value.IsFloat():
		return ir.I32, nil
	}
	return value, nil
}

// IsRegisterName reports whether a clobber has the form of one, such as vcc or s[4:5].
func IsRegisterName(name string) bool {
	return name != "" && !strings.ContainsFunc(name, func(r rune) bool { return !isWordRune(r) && !strings.ContainsRune("[:]", r) })
}

func isWordRune(r rune) bool {
	return r == '_' || r >= '0' && r <= '9' || r|0x20 >= 'a' && r|0x20 <= 'z'
}

// Effects is what code may do besides computing its outputs.
type Effects struct {
	// Memory says that it accesses memory, or orders accesses.
	Memory bool
	// SeesGroups is that of ir.Assembly.
	SeesGroups bool
}

// EffectsOf judges code by its words. Programs often leave out the "memory" clobber,
// which is harmless only under a compiler that knows less than gocl of what a kernel writes.
func EffectsOf(isa target.ISA, text string) Effects {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !isWordRune(r) })
	mentions := func(prefixes string) bool {
		for prefix := range strings.FieldsSeq(prefixes) {
			if slices.ContainsFunc(words, func(word string) bool { return strings.HasPrefix(word, prefix) }) {
				return true
			}
		}
		return false
	}
	if isa == target.AMDGPU {
		// Any vector instruction can be made to read other lanes.
		return Effects{Memory: mentions(amdMemory), SeesGroups: true}
	}
	return Effects{Memory: strings.Contains(text, "[") || mentions(ptxMemory), SeesGroups: mentions(ptxGroups)}
}

// The beginnings of telltale words. In PTX every address stands in brackets.
const (
	ptxMemory = "bar membar fence cp wgmma tcgen call exit ret trap nanosleep griddepcontrol"
	ptxGroups = `bar mbarrier membar fence shfl vote match redux activemask elect mma wmma wgmma tcgen ldmatrix stmatrix movmatrix
		lane warp nwarp tid ntid cta nctaid cluster ncluster shared dynamic_smem total_smem`
	amdMemory = `ds_ global_ flat_ scratch_ buffer_ tbuffer_ image_ s_load s_store s_buffer s_scratch s_atomic s_dcache
		s_barrier s_wait s_sleep s_endpgm s_trap s_swappc`
)
