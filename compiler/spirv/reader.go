package spirv

import (
	"fmt"
	"strings"

	"gocl/compiler/ir"
	"gocl/compiler/spirv/spv"
)

// Options is everything but the module that decides what Translate gives.
type Options struct {
	// Constants holds the values of specialisation constants, by SpecId.
	Constants map[uint32]uint64
	// Double says that the device has double precision.
	Double bool
	// Maths holds the flags that the build options give to floating-point operations.
	Maths ir.Flags
	// UniformGroups is -cl-uniform-work-group-size.
	UniformGroups bool
	// WholeProgram says that only what the kernels reach is wanted.
	WholeProgram bool
}

// maxWork bounds the values that a translation makes, since a few instructions
// can describe huge composites.
const maxWork = 1 << 23

// reader translates the parts of a module that lie outside functions.
type reader struct {
	*Module
	options Options
	out     ir.Module
	work    int
	// nesting counts the constants that are being computed.
	nesting int
	// hasOddWidths says that the module has integers of a width that the IR lacks.
	hasOddWidths bool
	// enqueues says that it has the capability DeviceEnqueue. unitID is its digest, once a block needs that.
	enqueues bool
	unitID   uint64

	names, strings map[id]string
	// argumentTypes holds, by kernel, the names of its arguments' types.
	argumentTypes map[string]string
	// sets says of each extended instruction set whether it is OpenCL.std; the others have no meaning.
	sets      map[id]bool
	types     map[id]*typ
	constants map[id]instruction
	variables map[id]*variable
	functions map[id]*function
	entries   []instruction
	modes     map[id][]instruction
	files     map[id]uint16
	builtins  map[string]*ir.Function
	// queue lists the functions whose bodies are wanted.
	queue []*function
}

// Translate returns the module's IR, which has been verified.
func (m *Module) Translate(options Options) (out *ir.Module, err error) {
	defer catch(&err)
	r := &reader{
		Module: m, options: options, names: map[id]string{}, strings: map[id]string{}, sets: map[id]bool{},
		types: map[id]*typ{}, constants: map[id]instruction{}, variables: map[id]*variable{},
		functions: map[id]*function{}, modes: map[id][]instruction{}, files: map[id]uint16{},
		builtins: map[string]*ir.Function{}, argumentTypes: map[string]string{},
	}
	for _, in := range m.globals {
		r.global(in)
	}
	r.translateFunctions()
	if err := r.out.Verify(); err != nil {
		return nil, fmt.Errorf("the module is ill-formed: %w", err)
	}
	return &r.out, nil
}

func (r *reader) global(in instruction) {
	switch in.op {
	case spv.OpCapability:
		r.checkCapability(in.word(0))
		r.enqueues = r.enqueues || in.word(0) == spv.CapabilityDeviceEnqueue
	case spv.OpMemoryModel:
		if in.word(0) != spv.AddressingModelPhysical64 || in.word(1) != spv.MemoryModelOpenCL {
			refuse("only the addressing model Physical64 and the memory model OpenCL are supported")
		}
	case spv.OpExtInstImport:
		r.importSet(in)
	case spv.OpEntryPoint:
		r.entries = append(r.entries, in)
	case spv.OpExecutionMode, spv.OpExecutionModeId:
		r.modes[in.word(0)] = append(r.modes[in.word(0)], in.from(1))
	case spv.OpName:
		r.names[in.word(0)], _ = in.text(1)
	case spv.OpString:
		r.addString(in)
	case spv.OpVariable, spv.OpUntypedVariableKHR:
		r.addVariable(in)
	case spv.OpUndef, spv.OpPoisonKHR, spv.OpConstantTrue, spv.OpConstantFalse, spv.OpConstant, spv.OpConstantComposite,
		spv.OpConstantSampler, spv.OpConstantNull, spv.OpSpecConstantTrue, spv.OpSpecConstantFalse,
		spv.OpSpecConstant, spv.OpSpecConstantComposite, spv.OpSpecConstantOp, spv.OpConstantFunctionPointerINTEL:
		r.typeOf(in.word(0))
		r.checkNew(in.word(1))
		r.constants[in.word(1)] = in
	default:
		if !r.isIgnored(in) {
			r.addType(in)
		}
	}
}

func (r *reader) addString(in instruction) {
	text, _ := in.text(1)
	r.strings[in.word(0)] = text
	if rest, ok := strings.CutPrefix(text, "kernel_arg_type."); ok {
		kernel, types, _ := strings.Cut(rest, ".")
		r.argumentTypes[kernel] = types
	}
}

func (r *reader) checkNew(name id) {
	if _, isConstant := r.constants[name]; isConstant || r.variables[name] != nil || r.types[name] != nil {
		refuse("%%%d is defined twice", name)
	}
}

func (r *reader) importSet(in instruction) {
	name, _ := in.text(1)
	if name != standardSet && !strings.HasPrefix(name, "NonSemantic.") && !strings.Contains(strings.ToLower(name), "debug") {
		refuse("the extended instruction set %q is not supported", name)
	}
	r.sets[in.word(0)] = name == standardSet
}

// isIgnored reports whether an instruction is a note or a hint that gocl has no use for.
func (r *reader) isIgnored(in instruction) bool {
	switch in.op {
	case spv.OpNop, spv.OpSource, spv.OpSourceContinued, spv.OpSourceExtension, spv.OpExtension, spv.OpMemberName,
		spv.OpModuleProcessed, spv.OpLine, spv.OpNoLine, spv.OpSelectionMerge, spv.OpLifetimeStart, spv.OpLifetimeStop,
		spv.OpAssumeTrueKHR, spv.OpUntypedPrefetchKHR, spv.OpLoopControlINTEL,
		spv.OpAliasDomainDeclINTEL, spv.OpAliasScopeDeclINTEL, spv.OpAliasScopeListDeclINTEL:
		return true
	case spv.OpExtInst:
		standard, known := r.sets[in.word(2)]
		return known && !standard
	}
	return false
}

func (r *reader) countWork(work int) {
	if r.work += work; r.work > maxWork {
		refuse("the module describes more than %d values", maxWork)
	}
}

// symbol returns the name and linkage of a function or variable.
func (r *reader) symbol(of id) (string, ir.Linkage) {
	d, ok := r.decoration(of, spv.DecorationLinkageAttributes)
	if !ok {
		if name := r.names[of]; name != "" {
			return name, ir.Internal
		}
		return fmt.Sprintf("id%d", of), ir.Internal
	}
	name, next := d.text(0)
	switch d.word(next) {
	case spv.LinkageTypeImport:
		return name, ir.Imported
	case spv.LinkageTypeLinkOnceODR:
		return name, ir.Weak
	}
	return name, ir.Exported
}

// position reads an OpLine.
func (r *reader) position(in instruction) ir.Pos {
	file, known := r.files[in.word(0)]
	if !known {
		file = uint16(len(r.out.Files))
		r.files[in.word(0)], r.out.Files = file, append(r.out.Files, r.strings[in.word(0)])
	}
	return ir.Pos{File: file, Line: in.word(1), Column: uint16(in.word(2))}
}
