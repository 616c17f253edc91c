package clc_test

import (
	"encoding/binary"
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"gocl/compiler/clc"
)

var layouts = flag.Int("layouts", 300, "how many random programs TestLayoutsAreClangs tries")

// layoutWriter writes types under random pragmas and attributes, and expressions that measure them.
type layoutWriter struct {
	*rand.Rand
	source   strings.Builder
	types    []string
	measures []string
}

func (w *layoutWriter) pick(choices ...string) string { return choices[w.IntN(len(choices))] }

// sometimes picks one of the choices, once in n times.
func (w *layoutWriter) sometimes(n int, choices ...string) string {
	if w.IntN(n) > 0 {
		return ""
	}
	return w.pick(choices...)
}

func (w *layoutWriter) pragma() string {
	n, label := w.pick("1", "2", "4", "8", "16", "0", "3", "32", "TWO", "0x4u"), w.pick("a", "b")
	return "\n#pragma " + w.pick(
		"pack("+n+")", "pack()", "pack(push)", "pack(push, "+n+")", "pack(push, "+label+")", "pack(push, "+label+", "+n+")",
		"pack(pop)", "pack(pop, "+n+")", "pack(pop, "+label+")", "pack(pop, "+label+", "+n+")", "pack(show)",
		w.pick("pack 1", "pack(1", "pack(1) x", "pack(1, push)", "pack(push 1)", "pack(push, 1, a)", "pack(push,)", "pack(a)", "pack"),
		"options align="+w.pick("packed", "natural", "native", "power", "reset", "other"), "align="+w.pick("packed", "natural", "reset"),
		w.pick("align(packed)", "options align packed", "options align=packed x", "options", "align=PACKED"),
		"ms_struct "+w.pick("on", "off", "reset", "on x"),
	) + "\n"
}

func (w *layoutWriter) attribute(n int) string {
	if a := w.sometimes(n, "packed", "__packed__", "aligned", "aligned()", "aligned(1)", "aligned(2)", "aligned(8)", "aligned(64)",
		"aligned(4), packed", "aligned(32), aligned(2)", "ms_struct", "gcc_struct", "may_alias", "aligned(sizeof(long))"); a != "" {
		return " __attribute__((" + a + ")) "
	}
	return " "
}

func (w *layoutWriter) declarator(name string) string {
	return w.sometimes(8, "*", "*"+w.attribute(1)) + name + w.sometimes(4, "[1]", "[3]", "[0]", "[3][3]") + w.attribute(6)
}

func (w *layoutWriter) record(name string) string {
	keyword := w.pick("struct", "struct", "union")
	w.source.WriteString(w.sometimes(5, keyword+w.attribute(1)+name+";\n", keyword+w.attribute(1)+name+" *f"+name+"(void);\n"))
	fmt.Fprint(&w.source, w.attribute(10), keyword, w.attribute(4), name, " {")
	for i := range w.IntN(5) {
		member := fmt.Sprint("m", i)
		text := w.attribute(8) + w.sometimes(20, "_Alignas(128) ") + w.pick(w.types...) + w.attribute(10) + w.declarator(member) + ";"
		if w.IntN(8) == 0 {
			text = w.attribute(4) + "struct" + w.attribute(4) + "{ char c" + member + ";" + text + "}" + w.attribute(4) + ";"
		}
		w.source.WriteString(w.sometimes(10, w.pragma()) + text)
		w.measures = append(w.measures, fmt.Sprintf("__builtin_offsetof(%s %s, %s)", keyword, name, member))
	}
	fmt.Fprint(&w.source, "}", w.attribute(4), ";\n", w.sometimes(8, keyword+w.attribute(1)+name+";\n"))
	return keyword + " " + name
}

func (w *layoutWriter) declare(name string) {
	w.source.WriteString(w.sometimes(2, w.pragma(), w.pragma()+w.pragma()))
	switch mode := w.sometimes(6, "__attribute__((mode(QI)))", "__attribute__((mode(DI)))"); w.IntN(6) {
	case 0:
		fmt.Fprint(&w.source, "enum", w.attribute(2), name, " { e", name, " = ", w.pick("1", "-1", "100"), "}", w.attribute(3), mode, ";\n")
		name = "enum " + name
	case 1, 2:
		t := w.pick(w.types...)
		fmt.Fprint(&w.source, "typedef", w.attribute(6), t, w.attribute(4), w.declarator(name), w.attribute(2), ";\n")
	default:
		name = w.record(name)
	}
	w.types = append(w.types, name, name, w.pick(name, "__typeof__("+name+")", "__typeof__("+name+w.attribute(1)+")"))
	w.measures = append(w.measures, "sizeof("+name+")", "_Alignof("+name+")", "sizeof("+name+"[128])")
}

func TestLayoutsAreClangs(t *testing.T) {
	var sources []string
	for seed := range *layouts {
		w := layoutWriter{Rand: rand.New(rand.NewPCG(uint64(seed), 0)), types: strings.Fields("char short int long double bool float3 char2 long16")}
		w.source.WriteString("#define TWO 2\n#define PACKED packed\n")
		for i := range 5 {
			w.declare(fmt.Sprint("t", i))
		}
		result, err := clc.Compile("test.cl", []byte(w.source.String()+"constant ulong measures[] = {"+strings.Join(w.measures, ", ")+"};"), configFor(120))
		if err != nil {
			continue
		}
		data := make([]byte, 8*len(w.measures))
		copy(data, result.Module.Variables[0].Data)
		for i, measure := range w.measures {
			fmt.Fprintf(&w.source, "_Static_assert(%s == %d, \"\");\n", measure, binary.LittleEndian.Uint64(data[8*i:]))
		}
		sources = append(sources, w.source.String())
	}
	if len(sources) < *layouts/2 {
		t.Errorf("only %d of %d programs build", len(sources), *layouts)
	}
	for i, log := range askClang(t, 120, sources, "-w") {
		if log != "" && !strings.Contains(log, "this pragma cannot appear") {
			program, _, _ := strings.Cut(sources[i], "_Static_assert")
			t.Errorf("clang differs on\n%s%s", program, firstLine(log))
		}
	}
}
