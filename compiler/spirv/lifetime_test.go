package spirv_test

import (
	"slices"
	"testing"

	"gocl/cl"
	"gocl/internal/kerneltest"
	"gocl/internal/oracle"
)

func TestGlobalObjectsAreConstructedOnce(t *testing.T) {
	// The translator makes an initialiser of each file's constructors, and here gives both the same name.
	const counter = "struct Counter { int value; Counter(int start) : value(start * get_global_size(0) + digits) { digits = 10 * digits + start; } };\n"
	first := oracle.Clang(t, "int digits = 7;\n"+counter+"Counter a(1), b(2);", "-cl-std=CLC++", "-O2")
	second := oracle.Clang(t, "extern int digits;\n"+counter+`extern Counter b; Counter c(3);
		kernel void k(global int *out) { out[0] = digits; out[1] = b.value; out[2] = c.value++; }`, "-cl-std=CLC++", "-O0")
	kerneltest.Each(t, func(d *kerneltest.Device) {
		var objects []*cl.Program
		for _, code := range [][]byte{first, second} {
			object, err := d.Context.NewProgramWithIL(code)
			d.Own(object, err)
			d.Check(object.Compile(nil, "", nil))
			objects = append(objects, object)
		}
		linked, err := d.Context.Link(nil, "", objects)
		d.Own(linked, err)
		names, _ := linked.KernelNames()
		constructs, _ := linked.Info(cl.ProgramScopeGlobalCtorsPresent)
		destroys, _ := linked.Info(cl.ProgramScopeGlobalDtorsPresent)
		if !slices.Equal(names, []string{"k"}) || constructs != true || destroys != false {
			d.Errorf("kernels %v, constructors %v, destructors %v", names, constructs, destroys)
		}
		p, out := d.Load(linked.Binaries()[0]), make([]int32, 3)
		for run := range int32(2) {
			p.Run("k", kerneltest.Items(1, 1), out)
			if want := []int32{7123, 73, 715 + run}; !slices.Equal(out, want) {
				d.Errorf("run %d: got %v, want %v", run, out, want)
			}
		}
	})
}

func TestAFinaliserRunsWhenTheProgramGoes(t *testing.T) {
	// The kernel leaves its pointer in a variable, and the finaliser stores through that.
	code := oracle.Assemble(t, module{
		annotations: "OpEntryPoint Kernel %last \"last\"\nOpExecutionMode %last Finalizer",
		globals: `%pointers = OpTypePointer CrossWorkgroup %ints
			%kept = OpVariable %pointers CrossWorkgroup
			%plain = OpTypeFunction %void`,
		body: "OpStore %kept %out\n%result = OpCopyObject %int %one",
		functions: `%last = OpFunction %void None %plain
			%last_entry = OpLabel
			%place = OpLoad %ints %kept
			OpStore %place %two
			OpReturn
			OpFunctionEnd`,
	}.String())
	kerneltest.Each(t, func(d *kerneltest.Device) {
		out := make([]int32, 1)
		buffer, err := d.Context.NewBuffer(cl.MemCopyHostPtr, 4, cl.Slice(out), nil)
		d.Own(buffer, err)
		expect := func(want int32) {
			d.Check(d.Queue.Read(buffer, 0, cl.Slice(out), cl.Sync{Block: true}))
			if d.Check(d.Queue.Finish()); out[0] != want {
				d.Errorf("got %d, want %d", out[0], want)
			}
		}
		program, err := d.Context.NewProgramWithIL(code)
		d.Check(err)
		d.Check(program.Build(nil, ""))
		kernel, err := program.NewKernel("k")
		d.Check(err)
		d.Check(kernel.SetArgs(buffer))
		d.Check(d.Queue.Task(kernel, cl.Sync{}))
		d.Check(kernel.Release())
		expect(1)
		d.Check(program.Release())
		expect(2)
	})
}
