package ir

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// The text form, which Parse reads, is for tests and for people:
//
//	var @table constant [2 x i32] data=0100000002
//	kernel @scale(%0 ptr.global noalias, %1 f32) void exported {
//	b0:
//	  %2 = workitem i64 query=globalid
//	  %3 = address ptr.global %0, %2 scale=4
//	  %4 = flt bool %1, 1.5:f32
//	  branch %4 b1 b2
//	b1:
//	  store %3, %1 align=4
//	  jump b2
//	b2:
//	  return
//	}
//
// It leaves out positions and the details of a target.Kernel.

var (
	flagNames = [...]string{
		"nsw", "nuw", "contract", "relaxed", "finite", "nsz", "unsafe", "volatile", "invariant", "noalias",
	}
	atomicNames = [...]string{
		"load", "store", "exchange", "compareexchange", "add", "and", "or", "xor", "mins", "minu", "maxs", "maxu", "fadd",
	}
	queryNames = [...]string{
		"globalid", "localid", "groupid", "globalsize", "localsize", "enqueuedlocalsize", "numgroups",
		"globaloffset", "workdim", "printfbuffer", "enqueuelog",
	}
	orderNames   = [...]string{"relaxed", "acquire", "release", "acqrel", "seqcst"}
	scopeNames   = [...]string{"workitem", "subgroup", "workgroup", "device", "system"}
	exitNames    = [...]string{"unreachable", "jump", "branch", "switch", "return"}
	hintNames    = [...]string{"alwaysinline", "noinline", "nooptimize", "debug"}
	linkageNames = [...]string{"internal", "exported", "weak", "imported", "builtin"}
)

// printer writes the text form. It gives symbols that share a name a suffix.
type printer struct {
	strings.Builder
	names map[any]string
	taken map[string]int
}

func printed(write func(*printer)) string {
	p := &printer{names: map[any]string{}, taken: map[string]int{}}
	write(p)
	return p.String()
}

func (m *Module) String() string {
	return printed(func(p *printer) {
		for _, variable := range m.Variables {
			p.variable(variable)
		}
		for _, f := range m.Functions {
			p.function(f)
		}
	})
}

func (f *Function) String() string { return printed(func(p *printer) { p.function(f) }) }

func (b *Block) String() string { return "b" + strconv.Itoa(int(b.ID)) }

// String returns the value as an operand.
func (v *Value) String() string { return printed(func(p *printer) { p.operand(v) }) }

// Definition returns the line that defines the value.
func (v *Value) Definition() string { return printed(func(p *printer) { p.value(v) }) }

// String returns the layout, with "<size align>" where these are not its members' own.
func (l *Layout) String() string {
	var text string
	switch {
	case l.Elem != nil:
		text = fmt.Sprintf("[%d x %v]", l.Size/max(l.Elem.Size, 1), l.Elem)
	case l.Type.Kind != KindVoid:
		text = l.Type.String()
	default:
		fields := make([]string, len(l.Fields))
		for i, field := range l.Fields {
			fields[i] = fmt.Sprintf("%d %v", field.Offset, field.Layout)
		}
		text = "{" + strings.Join(fields, ", ") + "}"
	}
	if l.Elem != nil && l.Align == l.Elem.Align || l.Type.Kind != KindVoid && l.Align == LayoutOf(l.Type).Align {
		return text
	}
	return fmt.Sprintf("%s<%d %d>", text, l.Size, l.Align)
}

func (p *printer) printf(format string, args ...any) { _, _ = fmt.Fprintf(p, format, args...) }

func (p *printer) symbol(key any, name string) string {
	if p.names[key] == "" {
		unique := name
		for p.taken[unique] > 0 {
			unique = name + "." + strconv.Itoa(p.taken[name])
			p.taken[name]++
		}
		p.taken[unique]++
		if unique == "" || strings.ContainsFunc(unique, func(r rune) bool { return !isWordRune(r) }) {
			unique = strconv.Quote(unique)
		}
		p.names[key] = "@" + unique
	}
	return p.names[key]
}

func (p *printer) linkage(l Linkage) {
	if l != Internal {
		p.printf(" %s", linkageNames[l])
	}
}

func (p *printer) variable(v *Variable) {
	p.printf("var %s %v %v", p.symbol(v, v.Name), v.Space, v.Layout)
	p.linkage(v.Linkage)
	if v.Align != v.Layout.Align {
		p.printf(" align=%d", v.Align)
	}
	if len(v.Data) > 0 {
		p.printf(" data=%x", v.Data)
	}
	for _, r := range v.Pointers {
		p.printf(" pointer=(%d %s %d)", r.Offset, p.symbol(r.Target, r.Target.Name), r.Addend)
	}
	p.printf("\n")
}

func (p *printer) function(f *Function) {
	keyword := "func"
	if f.Kernel != nil {
		keyword = "kernel"
	}
	p.printf("%s %s(", keyword, p.symbol(f, f.Name))
	for i, param := range f.Params {
		if i > 0 {
			p.printf(", ")
		}
		p.printf("%%%d %v", param.ID, param.Type)
		p.bits(uint(param.Flags), flagNames[:])
		if i < len(f.Pointees) && f.Pointees[i] != nil {
			p.printf(" to %v", f.Pointees[i])
		}
	}
	p.printf(") %v", f.Result)
	p.linkage(f.Linkage)
	p.bits(uint(f.Hints), hintNames[:])
	if len(f.Blocks) == 0 {
		p.printf("\n")
		return
	}
	p.printf(" {\n")
	for _, private := range f.Privates {
		p.printf("  ")
		p.variable(private)
	}
	for _, b := range f.Blocks {
		p.block(b)
	}
	p.printf("}\n")
}

func (p *printer) block(b *Block) {
	p.printf("%v:", b)
	if b.Cold {
		p.printf(" cold")
	}
	if b.Unroll != 0 {
		p.printf(" unroll=%d", b.Unroll)
	}
	for v := range b.All {
		p.printf("\n  ")
		p.value(v)
	}
	p.printf("\n  %s", exitNames[b.Exit])
	if b.Control != nil {
		p.printf(" ")
		p.operand(b.Control)
	}
	for i, succ := range b.Succs {
		if i == 0 || b.Exit != Switch {
			p.printf(" %v", succ)
		}
	}
	for _, c := range b.Cases {
		p.printf(", %d %v", c.Bits, b.Succs[c.Succ])
	}
	p.printf("\n")
}

func (p *printer) value(v *Value) {
	if v.Type == Void {
		p.printf("%v", v.Op)
	} else {
		p.printf("%%%d = %v %v", v.ID, v.Op, v.Type)
	}
	if v.Callee != nil {
		p.printf(" %s", p.symbol(v.Callee, v.Callee.Name))
	}
	if v.Assembly != nil {
		p.assembly(v.Assembly)
	}
	for i, arg := range v.Args {
		if i > 0 || v.Callee != nil || v.Assembly != nil {
			p.printf(",")
		}
		if v.Op == OpPhi && v.Block != nil && i < len(v.Block.Preds) {
			p.printf(" %v", v.Block.Preds[i])
		}
		p.printf(" ")
		p.operand(arg)
	}
	p.attributes(v)
}

func (p *printer) attributes(v *Value) {
	switch v.Op {
	case OpWorkItem:
		p.printf(" query=%s", queryNames[v.Query])
	case OpInSpace:
		p.printf(" space=%v", v.Space)
	case OpBarrier, OpFence:
		if v.Space == Local {
			p.printf(" space=%v", v.Space)
		}
	case OpAtomic:
		p.printf(" atomic=%s", atomicNames[v.Atomic])
	}
	if v.Order != OrderRelaxed {
		p.printf(" order=%s", orderNames[v.Order])
	}
	if v.Scope != ScopeWorkItem {
		p.printf(" scope=%s", scopeNames[v.Scope])
	}
	number := func(name string, n int64) {
		if n != 0 {
			p.printf(" %s=%d", name, n)
		}
	}
	number("index", int64(v.Index))
	number("scale", v.Scale)
	number("offset", v.Offset)
	number("align", int64(v.Align))
	number("max", int64(v.Bits))
	p.bits(uint(v.Flags), flagNames[:])
}

func (p *printer) bits(set uint, names []string) {
	for bit, name := range names {
		if set&(1<<bit) != 0 {
			p.printf(" %s", name)
		}
	}
}

func (p *printer) operand(v *Value) {
	switch {
	case v == nil:
		p.printf("nil")
	case v.Op == OpVariable:
		p.printf("%s", p.symbol(v.Variable, v.Variable.Name))
	case v.Op == OpUndef:
		p.printf("undef:%v", v.Type)
	case v.Op != OpConst:
		p.printf("%%%d", v.ID)
	case v.Type.IsInt():
		p.printf("%d:%v", v.Signed(), v.Type)
	case !v.Type.IsFloat():
		p.printf("%d:%v", v.Bits, v.Type)
	case math.IsNaN(v.Float()):
		p.printf("%#x:%v", v.Bits, v.Type)
	default:
		p.printf("%s:%v", strconv.FormatFloat(v.Float(), 'g', -1, max(v.Type.Bits(), 32)), v.Type)
	}
}

// isWordRune reports whether a name or a number may hold r without quotes.
func isWordRune(r rune) bool {
	return r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' || strings.ContainsRune("_.$+-", r)
}
