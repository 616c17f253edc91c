package simd_test

import (
	"bytes"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gocl/cl"
	"gocl/internal/kerneltest"
	"gocl/internal/settings"
)

var (
	firstPattern = flag.Int("seed", 0, "the first seed of TestAccessPatterns")
	patternCount = flag.Int("patterns", 60, "the number of kernels of TestAccessPatterns")
)

// A pattern is a small random kernel of the kind that array and image libraries
// write: loads by some index, element-wise work, and a guarded store.
type pattern struct {
	*rand.Rand
	scalar string
	lanes  int
	// plain says that neighbouring items take neighbouring elements.
	plain bool
}

func (p pattern) index(choices ...string) string {
	if p.plain {
		return "i"
	}
	return p.pick(choices...)
}

func (p pattern) pick(choices ...string) string { return choices[p.IntN(len(choices))] }

func (p pattern) isFloat() bool { return p.scalar == "float" || p.scalar == "double" }

func (p pattern) suffix() string {
	if p.lanes == 1 {
		return ""
	}
	return fmt.Sprint(p.lanes)
}

func (p pattern) scalarBytes() int {
	return map[string]int{"char": 1, "short": 2, "int": 4, "float": 4, "long": 8, "double": 8}[strings.TrimPrefix(p.scalar, "u")]
}

// access returns an expression that reads an element, or that writes value to it.
func (p pattern) access(buffer, index, value string) string {
	switch whole := p.lanes == 1 || p.IntN(2) == 0; {
	case whole && value == "":
		return fmt.Sprintf("((global V *)%s)[%s]", buffer, index)
	case whole:
		return fmt.Sprintf("((global V *)%s)[%s] = %s", buffer, index, value)
	case value == "":
		return fmt.Sprintf("vload%d(%s, %s)", p.lanes, index, buffer+p.pick("", " + 1", " + k", " + x"))
	}
	return fmt.Sprintf("vstore%d(%s, %s, %s)", p.lanes, value, index, buffer+p.pick("", " + 1"))
}

func (p pattern) load() string {
	loaded := p.access("in", p.index("i", "i", "i", "i + k", "2 * i", "2 * i + 1", "3 * i + k", "N - i", "i / 2", "i ^ 1", "i & ~3",
		"x", "y + k", "x * 6 + y", "clamp((int)i - 2 + k, 0, n)", "min((int)x + k, w) + y * w", "(i * 7) % n", "(uchar)(i + 200)"), "")
	if p.isFloat() { // small whole numbers, which no contraction changes
		return fmt.Sprintf("(V)((T)%s + convert_%s%s(as_%s%[3]s(%[5]s) & 7))", p.pick("0", "-3"), p.scalar, p.suffix(),
			map[string]string{"float": "int", "double": "long"}[p.scalar], loaded)
	}
	return loaded
}

func (p pattern) expression(depth int) string {
	if depth == 0 {
		return p.pick(p.load(), p.load(), p.load(), p.load(), "v", "(V)((T)(x & 7))", "(V)((T)w)", "(V)((T)100)")
	}
	forms := []string{"A + B", "A - B", "A * B", "min(A, B)", "max(A, B)", "A > B ? B : A", "A == B ? v : A", "A"}
	if !p.isFloat() {
		forms = append(forms, "add_sat(A, B)", "sub_sat(A, B)", "as_v(abs_diff(A, B))", "hadd(A, B)", "rhadd(A, B)", "A ^ B", "A >> 3",
			"A << 2", "mul_hi(A, B)", "rotate(A, B)", "as_v(abs(A))", "saturated(widened(A) * 3 - widened(B))", "saturated(widened(A) + widened(B) >> 1)",
			"A <= B ? v : B", "A != B ? A : v", "as_v(popcount(A))")
	}
	if p.lanes > 1 {
		forms = append(forms, "A + B.s1", "(V)(A.s0)")
	}
	if p.lanes > 1 && p.lanes <= 4 {
		forms = append(forms, "A + (V)("+strings.Join([]string{"(T)1", "(T)w", "(T)5", "(T)k"}[:p.lanes], ", ")+")")
	}
	if p.lanes >= 4 {
		forms = append(forms, "(V)(A.hi, B.lo)", "(V)(A.odd, A.even)")
	}
	if p.scalar == "int" || p.scalar == "long" { // signed overflow is undefined
		forms = slices.DeleteFunc(forms, func(form string) bool { return strings.ContainsAny(form, "+-*") })
	}
	form := strings.NewReplacer("A", "("+p.expression(depth-1)+")", "B", "("+p.expression(depth-1)+")")
	return "((V)(" + form.Replace(p.pick(forms...)) + "))"
}

func (p pattern) source() string {
	var body strings.Builder
	for range 1 + p.IntN(2) {
		body.WriteString(p.pick("", "", "for (k = 0; k < 3; k++)", "for (k = 0; k < w % 5; k++)", "for (k = 0; k < x % 3; k++)", "if (in[i] > 0)"))
		fmt.Fprintf(&body, " v = %s;\n", p.expression(1+p.IntN(2)))
	}
	if p.lanes >= 8 && p.IntN(2) == 0 {
		across := "v.s0"
		for lane := 1; lane < p.lanes; lane++ {
			across = fmt.Sprintf("%s(%s, v.s%x)", p.pick("min", "max"), across, lane)
		}
		fmt.Fprintf(&body, "v = (V)(%s);\n", across)
	}
	store := p.access("out", p.index("i", "i", "i", "N - i", "2 * i", "x * 6 + y", "y * 99 + x"), "v")
	return fmt.Sprintf(`#pragma OPENCL EXTENSION cl_khr_fp64 : enable
		typedef %[1]s T;
		typedef %[1]s%[2]s V;
		#define as_v as_%[1]s%[2]s
		#define saturated convert_%[1]s%[2]s_sat
		#define widened convert_%[3]s%[2]s
		#define N 600
		kernel void k(global const T *in, global T *out, int n, int w) {
			const %[4]s x = get_global_id(0), y = get_global_id(1), i = %[8]s;
			int k = %[9]s;
			V v = 1;
			if (%[5]s) {
				%[6]s
				%[7]s;
			}
		}`, p.scalar, p.suffix(), map[bool]string{true: "int", false: "ulong"}[p.scalarBytes() < 4],
		p.pick("int", "uint", "size_t"), p.pick("1", "1", "i < n", "x < w && y < 5", "x > 0 && x < w - 1", "i % 3", "in[x] > 0"), &body, store,
		p.pick("y * 96 + x", "y * 96 + x", "x * 6 + y"), p.pick("1", "get_local_size(0) > 0"))
}

// The scalar code of tuning 1 shares none of the ways in which gangs reach memory.
func TestAccessPatternsMatchScalarCode(t *testing.T) {
	const size = 2000 * 16 * 8
	in := make([]byte, size)
	rand.NewChaCha8([32]byte{}).Read(in)
	scalars := []string{"uchar", "uchar", "char", "ushort", "short", "uint", "int", "ulong", "long", "float", "float", "double"}
	groups := [][]uint64{{96, 1}, {32, 2}, {48, 3}, {16, 6}, {8, 2}, {4, 6}, {3, 3}, {1, 6}, {1, 1}, nil}
	for seed := *firstPattern; seed < *firstPattern+*patternCount; seed++ {
		kerneltest.Each(t, func(d *kerneltest.Device) {
			random := rand.New(rand.NewPCG(uint64(seed), 0))
			p := pattern{random, scalars[random.IntN(len(scalars))], []int{1, 1, 2, 3, 4, 4, 8, 16}[random.IntN(8)], random.IntN(3) == 0}
			source := p.source()
			run := func(tuning string, group []uint64) []byte {
				d.Setenv(settings.CPUTuning.Name, tuning)
				out := bytes.Repeat([]byte{0xa5}, size)
				d.Build(source, "").Run("k", cl.NDRange{Global: []uint64{96, 6}, Local: group}, in, out, int32(531), int32(83))
				if each := p.scalarBytes(); p.lanes == 3 && !strings.Contains(source, "vstore") {
					for i := 3 * each; i < size; i += 4 * each {
						clear(out[i : i+each]) // a whole store may write the fourth lane
					}
				}
				return out
			}
			want := run("1", groups[0])
			for range 3 {
				tuning, group := p.pick("1", "8", "16", "32", "64")+p.pick("", "u", "n", "s", "un", "r", "r", "ur"), groups[p.IntN(len(groups))]
				if !bytes.Equal(run(tuning, group), want) {
					d.Errorf("seed %d, tuning %s, groups of %v:\n%s", seed, tuning, group, source)
				}
			}
		})
	}
}
