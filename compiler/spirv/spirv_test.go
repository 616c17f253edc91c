package spirv_test

import (
	"bytes"
	"os"
	"reflect"
	"strings"
	"testing"

	"gocl/compiler/ir"
	"gocl/compiler/spirv"
	"gocl/internal/kerneltest"
	"gocl/internal/oracle"
)

func TestMain(m *testing.M) {
	os.Setenv("GOCL_CACHE", "off")
	os.Setenv("GOCL_VERIFY", "1")
	m.Run()
}

// module is the text of a kernel k(global uint *out), in parts.
type module struct{ capabilities, annotations, globals, body, functions string }

func (m module) String() string {
	return `OpCapability Addresses
		OpCapability Kernel
		OpCapability Int64
		OpCapability Linkage
		` + m.capabilities + `
		%std = OpExtInstImport "OpenCL.std"
		OpMemoryModel Physical64 OpenCL
		OpEntryPoint Kernel %k "k"
		` + m.annotations + `
		%void = OpTypeVoid
		%bool = OpTypeBool
		%int = OpTypeInt 32 0
		%long = OpTypeInt 64 0
		%float = OpTypeFloat 32
		%ints = OpTypePointer CrossWorkgroup %int
		%signature = OpTypeFunction %void %ints
		%zero = OpConstant %int 0
		%one = OpConstant %int 1
		%two = OpConstant %int 2
		` + m.globals + `
		%k = OpFunction %void None %signature
		%out = OpFunctionParameter %ints
		%entry = OpLabel
		%x = OpLoad %int %out
		` + m.body + `
		OpStore %out %result
		OpReturn
		OpFunctionEnd
		` + m.functions
}

// meanings gives the %result of each module when %x is 7.
var meanings = map[string]struct {
	module
	want int32
}{
	"blocks before their dominators": {module{body: `
		OpBranch %first
		%second = OpLabel
		%sum = OpIAdd %int %square %one
		OpBranch %last
		%dead = OpLabel
		OpBranch %last
		%first = OpLabel
		%square = OpIMul %int %x %x
		OpSwitch %x %last 7 %second 8 %second 9 %last
		%last = OpLabel
		%result = OpPhi %int %zero %first %sum %second %two %dead`}, 50},
	"structures as values": {module{
		globals: `%pair = OpTypeArray %int %two
			%record = OpTypeStruct %bool %pair
			%none = OpConstantNull %record
			%changer = OpTypeFunction %record %record`,
		body: `%start = OpCompositeInsert %record %x %none 1 1
			OpBranch %loop
			%loop = OpLabel
			%state = OpPhi %record %start %entry %next %loop
			%next = OpFunctionCall %record %step %state
			%again = OpCompositeExtract %bool %next 0
			OpBranchConditional %again %loop %end
			%end = OpLabel
			%result = OpCompositeExtract %int %state 1 0`,
		functions: `%step = OpFunction %record None %changer
			%old = OpFunctionParameter %record
			%step_entry = OpLabel
			%count = OpCompositeExtract %int %old 1 0
			%limit = OpCompositeExtract %int %old 1 1
			%more = OpULessThan %bool %count %limit
			%larger = OpIAdd %int %count %two
			%numbers = OpCompositeConstruct %pair %larger %limit
			%new = OpCompositeConstruct %record %more %numbers
			OpReturnValue %new
			OpFunctionEnd`}, 8},
	"constant expressions in types and initialisers": {module{
		globals: `%three = OpSpecConstantOp %int IAdd %one %two
			%nine = OpSpecConstantOp %int IMul %three %three
			%triple = OpTypeArray %int %three
			%triples = OpTypePointer CrossWorkgroup %triple
			%values = OpConstantComposite %triple %one %two %nine
			%table = OpVariable %triples CrossWorkgroup %values
			%place = OpSpecConstantOp %ints InBoundsPtrAccessChain %table %zero %two
			%pointers = OpTypePointer CrossWorkgroup %ints
			%holder = OpVariable %pointers CrossWorkgroup %place`,
		body: `%found = OpLoad %ints %holder
			%result = OpLoad %int %found`}, 9},
	"integer modulo takes the divisor's sign": {module{body: `
		%divisor = OpSNegate %int %two
		%result = OpSMod %int %x %divisor`}, -1},
	"so does floating-point modulo": {module{globals: `%divisor = OpConstant %float -3`, body: `
		%real = OpConvertUToF %float %x
		%rest = OpFMod %float %real %divisor
		%result = OpConvertFToS %int %rest`}, -2},
	"decorations through a group": {module{
		annotations: `OpDecorate %up FPRoundingMode RTP
			%up = OpDecorationGroup
			OpGroupDecorate %up %result`,
		globals: `%value = OpConstant %float 2.25`,
		body:    `%result = OpConvertFToS %int %value`}, 3},
	"unordered comparisons": {module{globals: `%nan = OpConstant %float 0x1.8p+128`, body: `
		%real = OpConvertUToF %float %x
		%a = OpFUnordLessThan %bool %real %nan
		%b = OpFUnordEqual %bool %real %nan
		%c = OpFOrdNotEqual %bool %real %nan
		%d = OpFUnordGreaterThan %bool %real %real
		%both = OpLogicalAnd %bool %a %b
		%either = OpLogicalOr %bool %c %d
		%right = OpLogicalNotEqual %bool %both %either
		%result = OpSelect %int %right %x %zero`}, 7},
	"booleans as bits, as llvm-spirv writes them": {module{
		capabilities: "OpCapability Int8\nOpCapability Vector16",
		globals: `%char = OpTypeInt 8 0
			%bools = OpTypeVector %bool 8`,
		body: `%narrow = OpUConvert %char %x
			%lanes = OpBitcast %bools %narrow
			%others = OpLogicalNot %bools %lanes
			%bits = OpBitcast %char %others
			%result = OpUConvert %int %bits`}, 248},
	"lanes as integers of odd widths": {module{
		capabilities: "OpCapability Int8",
		globals: `%char = OpTypeInt 8 0
			%chars = OpTypeVector %char 3
			%i24 = OpTypeInt 24 0
			%i96 = OpTypeInt 96 0
			%triple = OpTypeVector %int 3
			%ten = OpConstant %int 10
			%forty = OpConstant %int 40`,
		body: `%words = OpCompositeConstruct %triple %zero %x %one
			%wide = OpBitcast %i96 %words
			%shifted = OpShiftLeftLogical %i96 %wide %two
			%back = OpBitcast %triple %shifted
			%middle = OpCompositeExtract %int %back 1
			%top = OpShiftRightLogical %i96 %shifted %forty
			%word = OpUConvert %int %top
			%narrow = OpShiftRightLogical %int %word %ten
			%three = OpUConvert %i24 %narrow
			%bytes = OpBitcast %chars %three
			%byte = OpCompositeExtract %char %bytes 2
			%last = OpUConvert %int %byte
			%result = OpIAdd %int %middle %last`}, 29},
	"a switch on two bits": {module{globals: `%i2 = OpTypeInt 2 0`, body: `
		%key = OpUConvert %i2 %x
		OpSwitch %key %last 1 %last 3 %third
		%third = OpLabel
		OpBranch %last
		%last = OpLabel
		%result = OpPhi %int %zero %entry %two %third`}, 2},
	"vectors of any length": {module{
		capabilities: "OpCapability Int8",
		globals: `%char = OpTypeInt 8 0
			%six = OpTypeVector %int 6
			%sixes = OpTypePointer Function %six
			%chars = OpTypeVector %char 24
			%bounds = OpConstantComposite %six %zero %zero %zero %zero %zero %two`,
		body: `%kept = OpVariable %sixes Function
			%lanes = OpCompositeConstruct %six %x %x %x %x %x %x
			%least = OpExtInst %six %std u_min %lanes %bounds
			OpStore %kept %least Volatile
			%again = OpLoad %six %kept Volatile
			%bytes = OpBitcast %chars %again
			%byte = OpCompositeExtract %char %bytes 20
			%result = OpUConvert %int %byte`}, 2},
	// The assembler is older than these: the numbers are a word count and an opcode.
	"untyped pointers": {module{
		capabilities: "OpCapability !4473",
		globals: `!0x00031141 %anywhere !5 ; OpTypeUntypedPointerKHR
			!0x00031141 %private !7
			%pair = OpTypeArray %int %two
			%values = OpConstantComposite %pair %one %two
			%quarter = OpConstant %float 0.25
			!0x00061142 %anywhere %table !5 %pair %values ; OpUntypedVariableKHR
			%device = OpConstant %int 1`,
		body: `OpNop
			!0x00051142 %private %exponent !7 %int
			!0x00061143 %anywhere %second %pair %table %one ; OpUntypedAccessChainKHR
			!0x00061147 %anywhere %same %int %table %one ; OpUntypedPtrAccessChainKHR
			%half = OpExtInst %float %std frexp %quarter %exponent
			%power = OpLoad %int %exponent
			%old = OpAtomicExchange %int %second %device %zero %x
			%new = OpLoad %int %same
			%sum = OpIAdd %int %old %new
			OpStore %table %sum
			%total = OpLoad %int %table
			%result = OpIMul %int %total %power`}, -9},
	"carries": {module{globals: `%parts = OpTypeStruct %int %int`, body: `
		%difference = OpISubBorrow %parts %two %x
		%low = OpCompositeExtract %int %difference 0
		%borrow = OpCompositeExtract %int %difference 1
		%result = OpISub %int %low %borrow`}, -6},
}

func TestMeanings(t *testing.T) {
	kerneltest.Each(t, func(d *kerneltest.Device) {
		for name, c := range meanings {
			out := []int32{7}
			d.BuildIL(oracle.Assemble(d.T, c.String()), "").Run("k", kerneltest.Items(1, 1), out)
			if out[0] != c.want {
				d.Errorf("%s: got %d, want %d", name, out[0], c.want)
			}
		}
	})
}

func translate(code []byte, options spirv.Options) (*ir.Module, error) {
	m, err := spirv.Parse(code)
	if err != nil {
		return nil, err
	}
	return m.Translate(options)
}

func TestRefusalsNameTheirCause(t *testing.T) {
	const copied = "%result = OpCopyObject %int %x"
	for want, m := range map[string]module{
		"capability PipeStorage": {capabilities: "OpCapability PipeStorage", body: copied},
		"capability Float64":     {capabilities: "OpCapability Float64", body: copied},
		`"GLSL.std.450"`:         {capabilities: `%other = OpExtInstImport "GLSL.std.450"`, body: copied},
		"OpTypeInt of 129":       {globals: "%odd = OpTypeInt 129 0", body: copied},
		"OpDPdx":                 {body: "%result = OpDPdx %int %x"},
		"not defined":            {body: "%result = OpIAdd %int %x %result"},
		"ill-formed":             {body: "%result = OpFAdd %int %x %x"},
		"circular":               {globals: "%result = OpSpecConstantOp %int IAdd %result %one"},
		"no built-in":            {body: "%result = OpExtInst %int %std sin %x"},
		"more than": {
			globals: "%many = OpConstant %int 2000000000\n%huge = OpTypeArray %int %many", body: "%all = OpUndef %huge\n" + copied,
		},
	} {
		if _, err := translate(oracle.Assemble(t, m.String()), spirv.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestCutModulesAreRefused(t *testing.T) {
	code := oracle.Assemble(t, meanings["structures as values"].String())
	entryPoint := bytes.Index(code, []byte("k\x00\x00\x00")) // before it, the module is just empty
	for n := range code {
		if _, err := translate(code[:n], spirv.Options{}); err == nil && n > entryPoint {
			t.Errorf("the first %d of %d bytes were accepted", n, len(code))
		}
	}
}

func TestSpecialisationConstants(t *testing.T) {
	m, err := spirv.Parse(oracle.Assemble(t, module{
		annotations: "OpDecorate %count SpecId 5\nOpDecorate %flag SpecId 6",
		globals: `%count = OpSpecConstant %long 2
			%flag = OpSpecConstantFalse %bool
			%row = OpTypeArray %int %count
			%rows = OpTypePointer Workgroup %row
			%tile = OpVariable %rows Workgroup`,
		body: "%result = OpSelect %int %flag %one %two",
	}.String()))
	if err != nil {
		t.Fatal(err)
	}
	for id, want := range map[uint32]int{5: 8, 6: 1, 7: 0} {
		if size, _ := m.ConstantSize(id); size != want {
			t.Errorf("constant %d has %d bytes", id, size)
		}
	}
	out, err := m.Translate(spirv.Options{Constants: map[uint32]uint64{5: 11, 6: 2}})
	if err != nil || out.Variables[0].Layout.Size != 44 || !strings.Contains(out.String(), "select i32 1:bool") {
		t.Errorf("%v\n%v", err, out)
	}
}

// DPC++ reaches the lanes of built-in variables by their offsets in bytes.
func TestBuiltinVariableAsBytes(t *testing.T) {
	code := oracle.Assemble(t, module{
		capabilities: "OpCapability Int8",
		annotations:  "OpDecorate %size BuiltIn GlobalSize",
		globals: `%byte = OpTypeInt 8 0
			%triple = OpTypeVector %long 3
			%triples = OpTypePointer CrossWorkgroup %triple
			%bytes = OpTypePointer CrossWorkgroup %byte
			%longs = OpTypePointer CrossWorkgroup %long
			%eight = OpConstant %long 8
			%size = OpVariable %triples CrossWorkgroup`,
		body: `%first = OpBitcast %bytes %size
			%ninth = OpPtrAccessChain %bytes %first %eight
			%second = OpBitcast %longs %ninth
			%height = OpLoad %long %second
			%result = OpUConvert %int %height`,
	}.String())
	kerneltest.Each(t, func(d *kerneltest.Device) {
		out, r := []int32{0}, kerneltest.Items(1, 0)
		r.Global = append(r.Global, 3)
		if d.BuildIL(code, "").Run("k", r, out); out[0] != 3 {
			d.Errorf("the second global size is %d, not 3", out[0])
		}
	})
}

// TestClangAgreesWithSource compares the two routes on every kind of built-in function.
func TestClangAgreesWithSource(t *testing.T) {
	source, err := os.ReadFile("testdata/builtins.cl")
	if err != nil {
		t.Fatal(err)
	}
	modules := map[string][]byte{
		"-O0":     oracle.Clang(t, string(source), "-cl-std=CL2.0", "-O0"),
		"-O2":     oracle.Clang(t, string(source), "-cl-std=CL2.0", "-O2"),
		"mangled": oracle.ClangMangled(t, string(source), "-cl-std=CL2.0", "-O1"),
	}
	if !bytes.Contains(modules["mangled"], []byte("_Z13get_global_idj")) {
		t.Error("the translator left no mangled names")
	}
	const items, words = 48, 64
	kerneltest.Each(t, func(d *kerneltest.Device) {
		results := func(p kerneltest.Program) (out [items][words]uint32) {
			p.Run("k", kerneltest.Items(items, 24), out[:], make([]uint32, 8), struct{ A, B, C int32 }{3, -4, 5})
			return out
		}
		want := results(d.Build(string(source), "-cl-std=CL2.0"))
		for level, code := range modules {
			got := results(d.BuildIL(code, ""))
			for i := range got {
				if !reflect.DeepEqual(got[i], want[i]) {
					d.Fatalf("%s, item %d:\ngot  %x\nwant %x", level, i, got[i], want[i])
				}
			}
		}
	})
}
