package cl_test

import (
	"slices"
	"strings"
	"testing"

	"gocl/cl"
)

func (r *rig) object(source string, headers ...cl.Header) *cl.Program {
	p, err := r.NewProgram(source)
	r.ok(keep(r, p, err).Compile(nil, "", headers))
	return p
}

func (r *rig) log(p *cl.Program) string {
	log, err := p.BuildInfo(r.devices[0], cl.ProgramBuildLog)
	r.ok(err)
	return log.(string)
}

func TestAProgramRebuiltFromItsBinaryHasEveryKernel(t *testing.T) {
	r := newRig(t, host)
	first := r.program(`kernel void a(global int *out, int v) { *out = v; } kernel void b(local float4 *scratch) {}`, "")
	_, statuses, err := r.NewProgramWithBinaries(r.devices, [][]byte{first.Binaries()[0][1:]})
	if r.fails(err, cl.InvalidBinary); statuses[0] != cl.InvalidBinary {
		t.Errorf("the status is %v", statuses)
	}
	p, _, err := r.NewProgramWithBinaries(r.devices, first.Binaries())
	r.ok(keep(r, p, err).Build(nil, ""))
	r.fails(second(p.NewKernel("c")), cl.InvalidKernelName)
	kernels, err := p.NewKernels()
	r.ok(err)
	a, b := keep(r, kernels[0], nil), keep(r, kernels[1], nil)
	if name, _ := b.ArgInfo(0, cl.KernelArgTypeName); name != "float4*" {
		t.Errorf("the argument's type is %v", name)
	}
	r.fails(p.Build(nil, ""), cl.InvalidOperation)
	q, out := r.queue(0, 0), r.buffer(4)
	r.ok(a.SetArgs(out, int32(5)))
	r.ok(q.Task(a, cl.Sync{}))
	if got := contents[int32](r, q, out)[0]; got != 5 {
		t.Errorf("got %d", got)
	}
}

func TestCodeOutlivesARebuild(t *testing.T) {
	r := newRig(t, host)
	q, out, gate := r.queue(0, 0), bufferOf(r, []int32{0, 0}), r.gate()
	p := r.program(`kernel void k(global int *out) { out[N] = N + 1; }`, "-DN=0")
	for _, next := range []string{"-DN=1", "-no-such-option"} {
		k, err := p.NewKernel("k")
		r.ok(err)
		r.ok(k.SetArgs(out))
		r.ok(q.Task(k, cl.Sync{Wait: []*cl.Event{gate}}))
		r.ok(k.Release())
		if err = p.Build(nil, next); next != "-DN=1" {
			r.fails(err, cl.InvalidBuildOptions)
		}
	}
	r.ok(gate.SetStatus(cl.Complete))
	if got := contents[int32](r, q, out); !slices.Equal(got, []int32{1, 2}) {
		t.Errorf("got %d", got)
	}
}

func TestAFailedLinkHasALog(t *testing.T) {
	r := newRig(t, host)
	header, err := r.NewProgram("int missing(void);")
	caller := r.object("#include \"h.h\"\nkernel void k(global int *out) { *out = missing(); }",
		cl.Header{Name: "h.h", Program: keep(r, header, err)})
	p, err := r.Link(nil, "", []*cl.Program{caller})
	r.fails(err, cl.LinkProgramFailure)
	if log := r.log(keep(r, p, nil)); !strings.Contains(log, "missing") {
		t.Errorf("the log is %q", log)
	}
	p, err = r.Link(nil, "", []*cl.Program{caller, r.object("int missing(void) { return 1; }")})
	r.fails(second(r.Link(nil, "", []*cl.Program{keep(r, p, err)})), cl.InvalidOperation)
	if names, _ := p.KernelNames(); !slices.Equal(names, []string{"k"}) {
		t.Errorf("the kernels are %q", names)
	}
}

func TestGlobalVariablesFromTheHost(t *testing.T) {
	eachMemory(t, func(r *rig) {
		p := r.program(`global int table[3] = {1, 2}; global int *global cursor = &table[1];
			kernel void k() { table[2] += *cursor + table[0]; }`, "-cl-std=CL3.0")
		k, err := p.NewKernel("k")
		q, got := r.queue(0, 0), make([]int32, 3)
		r.ok(q.WriteVariable(p, "table", 4, cl.Slice([]int32{20}), cl.Sync{}))
		r.ok(q.Task(keep(r, k, err), cl.Sync{}))
		r.ok(q.ReadVariable(p, "table", 0, cl.Slice(got), block))
		if names, _ := p.VariableNames(r.devices[0]); !slices.Equal(got, []int32{1, 20, 21}) || !slices.Contains(names, "cursor") {
			r.Errorf("got %d from %q", got, names)
		}
		r.fails(q.ReadVariable(p, "table", 4, cl.Slice(got), block), cl.InvalidValue)
		r.fails(q.ReadVariable(p, "absent", 0, cl.Slice(got), block), cl.InvalidArgValue)
	})
}

func TestOnlyKernelsFromSourceReportAttributes(t *testing.T) {
	r := newRig(t, host)
	fromSource := r.program(`__attribute__((vec_type_hint(int2))) kernel void k() {}`, "")
	fromBinary, _, err := r.NewProgramWithBinaries(r.devices, fromSource.Binaries())
	r.ok(keep(r, fromBinary, err).Build(nil, ""))
	for p, want := range map[*cl.Program]string{fromSource: "vec_type_hint(int2)", fromBinary: ""} {
		k, err := p.NewKernel("k")
		if got, _ := keep(r, k, err).Info(cl.KernelAttributes); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
