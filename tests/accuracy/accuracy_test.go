package accuracy

import (
	"cmp"
	"flag"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"gocl/cl"
	"gocl/internal/kerneltest"
)

var samples = flag.Int("samples", 8000, "random arguments for each function")

// A function is an expression of x and of y or the int n. It may write to w and i.
type function struct {
	call string
	// reference defaults to the name that is called, without half_ or native_.
	reference string
	// ulps is the specification's limit for float and double, and halfULPs for half.
	ulps, halfULPs float64
	// excused reports whether a result beyond the limit is allowed.
	excused func(x, y, got, want float64) bool
}

const rounded = 0.5001 // a reference has an error of its own

func functions() []function {
	var all []function
	add := func(ulps, halfULPs float64, calls string) {
		for call := range strings.FieldsSeq(calls) {
			call, reference, _ := strings.Cut(call, "=")
			all = append(all, function{call: call, reference: reference, ulps: ulps, halfULPs: halfULPs})
		}
	}
	add(0, 0, `ceil(x) floor(x) rint(x) round(x) trunc(x) logb(x) nextafter(x,y)
		fmod(x,y) remainder(x,y) remquo(x,y,&i)=remainder (remquo(x,y,&i),i)=quotient_bits
		modf(x,&w) (modf(x,&w),w)=trunc (fract(x,&w),w)=floor frexp(x,&i)=significand (frexp(x,&i),i)=exponent
		(lgamma_r(x,&i),i)=gamma_sign nan((U)n)`)
	add(rounded, rounded, "fdim(x,y) fract(x,&w) ldexp(x,n) ilogb(x)")
	add(2, 1, "rsqrt(x)")
	add(2, 2, "cbrt(x) log1p(x)")
	add(3, 1, "sqrt(x)")
	add(3, 2, "exp(x) exp2(x) exp10(x) expm1(x) log(x) log2(x) log10(x)")
	add(4, 2, `acos(x) acosh(x) asin(x) asinh(x) cos(x) cosh(x) cospi(x) hypot(x,y) sin(x) sinh(x) sinpi(x)
		sincos(x,&w)=sin (sincos(x,&w),w)=cos`)
	add(5, 2, "acospi(x) asinpi(x) atan(x) atanh(x) atanpi(x) tan(x) tanh(x)")
	add(6, 2, "atan2(x,y) atan2pi(x,y) tanpi(x)")
	add(16, 4, "erf(x) erfc(x) tgamma(x) pow(x,y) powr(x,y) pown(x,n)=pow rootn(x,n)")
	for y := range strings.FieldsSeq("-4 -3 -2 -1.5 -1 -0.5 0 0.5 1 1.5 2 3 4 5 6 7") {
		add(16, 4, "pow(x,(T)"+y+")")
	}
	eitherZero := func(x, y, got, _ float64) bool { return x == 0 && y == 0 && got == 0 }
	all = append(all, function{call: "maxmag(x,y)", excused: eitherZero}, function{call: "minmag(x,y)", excused: eitherZero})
	// The specification sets no limit. Ours holds but near the zeros of negative arguments.
	return append(all, function{call: "lgamma(x)", ulps: 64, halfULPs: 2, excused: func(x, _, got, want float64) bool {
		return x < -1 && math.Abs(got-want) < 1e-5 && math.Abs(want) < 4
	}})
}

func TestFunctions(t *testing.T) {
	kerneltest.Each(t, func(d *kerneltest.Device) {
		extensions, err := d.Device.Info(cl.DeviceExtensions)
		d.Check(err)
		for _, f := range []format{half, single, double} {
			d.Run(f.name, func(t *testing.T) {
				if extension := fmt.Sprint("cl_khr_fp", f.Bits()); f != single && !strings.Contains(fmt.Sprint(extensions), extension) {
					t.Skip("the device lacks", extension)
				}
				checkAll(t, d, f, "", functions())
			})
		}
	})
}

func isDenormal(x float64) bool { return x != 0 && math.Abs(x) < 0x1.01p-126 }

func flushes(x, y, _, want float64) bool { return isDenormal(x) || isDenormal(y) || isDenormal(want) }

const reducedFunctions = "exp(x) exp2(x) exp10(x) log(x) log2(x) log10(x) recip(x) rsqrt(x) sqrt(x) divide(x,y)"

func TestHalfPrefix(t *testing.T) {
	var all []function
	for call := range strings.FieldsSeq(reducedFunctions + " powr(x,y)") {
		all = append(all, function{call: "half_" + call, ulps: 8192, excused: flushes})
	}
	// Beyond its domain, a finite angle need only give a number, and a sine or a cosine one within 1 of zero.
	for name, limit := range map[string]float64{"sin": 1, "cos": 1, "tan": math.Inf(1)} {
		all = append(all, function{call: "half_" + name + "(x)", ulps: 8192, excused: func(x, y, got, want float64) bool {
			return flushes(x, y, got, want) || math.Abs(x) > 0x1p16 && !math.IsNaN(want) && math.Abs(got) <= limit
		}})
	}
	kerneltest.Each(t, func(d *kerneltest.Device) { checkAll(d.T, d, single, "", all) })
}

// within excuses arguments outside a domain, whatever is not finite and normal,
// and a small absolute error.
func within(domain, absolute float64) func(x, y, got, want float64) bool {
	return func(x, y, got, want float64) bool {
		ordinary := max(math.Abs(x), math.Abs(y)) <= domain && math.Abs(want) <= math.MaxFloat32 && !flushes(x, y, got, want)
		return !ordinary || math.Abs(got-want) <= absolute
	}
}

// The specification promises nothing for native_; gocl keeps 16 bits for moderate arguments.
func TestNativePrefix(t *testing.T) {
	const sixteenBits = 256
	var all []function
	for call := range strings.FieldsSeq(reducedFunctions + " sin(x) cos(x)") {
		all = append(all, function{call: "native_" + call, ulps: sixteenBits, excused: within(16, 0x1p-18)})
	}
	all = append(all,
		function{call: "native_tan(x)", ulps: sixteenBits, excused: within(1.5, 0x1p-18)},
		function{call: "native_powr(x,y)", ulps: sixteenBits, excused: within(4, 0)})
	kerneltest.Each(t, func(d *kerneltest.Device) { checkAll(d.T, d, single, "", all) })
}

func TestRelaxedMaths(t *testing.T) {
	anywhere := within(math.MaxFloat32, 0)
	exponential := func(x, y, got, want float64) bool {
		_, exponent := math.Frexp(want)
		return within(math.MaxFloat32, math.Ldexp(3+math.Floor(math.Abs(2*x)), exponent-single.digits))(x, y, got, want) ||
			math.Abs(want) < 0x1p-126
	}
	logarithm := func(x, y, got, want float64) bool {
		return x >= 0.5 && x <= 2 && math.Abs(got-want) <= 0x1p-21 || anywhere(x, y, got, want)
	}
	angle := within(math.Pi, 0x1p-11)
	all := []function{
		{call: "exp(x)", excused: exponential}, {call: "exp2(x)", excused: exponential},
		{call: "exp10(x)", ulps: 8192, excused: within(37, 0)},
		{call: "log(x)", ulps: 3, excused: logarithm}, {call: "log2(x)", ulps: 3, excused: logarithm},
		{call: "log10(x)", ulps: 3, excused: logarithm},
		{call: "sin(x)", excused: angle}, {call: "cos(x)", excused: angle},
		{call: "sincos(x,&w)", reference: "sin", excused: angle}, {call: "(sincos(x,&w),w)", reference: "cos", excused: angle},
		{call: "tan(x)", ulps: 8192, excused: within(1.5, 0x1p-18)},
		{call: "cosh(x)", ulps: 8192, excused: within(88, 0)}, {call: "sinh(x)", ulps: 8192, excused: within(88, 0)},
		{call: "pow(x,y)", ulps: 8192, excused: within(100, 0x1p-126)},
		{call: "pown(x,n)", reference: "pow", ulps: 8192, excused: within(100, 0x1p-126)},
		{call: "rootn(x,n)", ulps: 8192, excused: within(100, 0x1p-126)},
	}
	for call := range strings.FieldsSeq("asin(x) acos(x) atan(x) atan2(x,y) cbrt(x)") {
		all = append(all, function{call: call, ulps: 256, excused: anywhere})
	}
	kerneltest.Each(t, func(d *kerneltest.Device) {
		checkAll(d.T, d, single, "-cl-unsafe-math-optimizations", all)
		checkAll(d.T, d, single, "-cl-fast-relaxed-math", all)
	})
}

// Programs truncate or compare these results, so they are exact although they need not be.
func TestWholeResultsAreExact(t *testing.T) {
	const source = `
		kernel void exact(global const int *numbers, global int *wrong) {
			int n = numbers[get_global_id(0)];
			float two = 1 << n, ten = 1, factorial = 1, x = n;
			for (int k = 1; k <= min(n, 10); k++)
				ten *= 10;
			for (int k = 1; k < min(n, 7); k++)
				factorial *= k;
			wrong[get_global_id(0)] = (log2(two) != x) | (exp2(x) != two) << 1 | (pow((float)2, x) != two) << 2 |
				(log10(ten) != min(n, 10)) << 3 | (cbrt(x * x * x) != x) << 4 | (pow(x, x - x + 2) != x * x) << 5 |
				(tgamma((float)min(n, 7)) != factorial) << 6 | (hypot(3 * x, 4 * x) != 5 * x) << 7 |
				(fabs(cospi(x)) != 1) << 8 | (fabs(sinpi(x + 0.5f)) != 1) << 9 | (half_cos(x - x) != 1) << 10;
		}`
	kerneltest.Each(t, func(d *kerneltest.Device) {
		numbers, wrong := make([]int32, 30), make([]int32, 30)
		for i := range numbers {
			numbers[i] = int32(i + 1)
		}
		d.Build(source, "").Run("exact", kerneltest.Items(len(numbers), 0), numbers, wrong)
		for i, bits := range wrong {
			if bits != 0 {
				d.Errorf("for %d, the comparisons %#b fail", numbers[i], bits)
			}
		}
	})
}

func checkAll(t *testing.T, device *kerneltest.Device, f format, options string, all []function) {
	in := newInputs(f, *samples)
	x, y := f.pack(in.x), f.pack(in.y)
	for _, fn := range all {
		t.Run(fn.call, func(t *testing.T) {
			d := *device
			d.T = t
			out := make([]byte, len(x))
			d.Build(fn.source(f), options).Run("apply", kerneltest.Items(len(in.x), 0), x, y, in.n, out)
			fn.check(t, f, in, out)
		})
	}
}

func (fn function) source(f format) string {
	return fmt.Sprintf(`#pragma OPENCL EXTENSION cl_khr_fp16 : enable
		#pragma OPENCL EXTENSION cl_khr_fp64 : enable
		typedef %s T;
		typedef %s U;
		kernel void apply(global const T *xs, global const T *ys, global const int *ns, global T *out) {
			size_t id = get_global_id(0);
			T x = xs[id], y = ys[id], w;
			int n = ns[id], i;
			out[id] = %s;
		}`, f.name, f.unsigned, fn.call)
}

var calledName = regexp.MustCompile(`^(?:half_|native_)?(\w*)`)

// second returns the function's argument after x, or zero.
func (fn function) second(in inputs, i int) float64 {
	if _, literal, found := strings.Cut(fn.call, ",(T)"); found {
		y, _ := strconv.ParseFloat(strings.TrimSuffix(literal, ")"), 64)
		return y
	}
	switch {
	case strings.Contains(fn.call, ",y"):
		return in.y[i]
	case strings.Contains(fn.call, ",n"):
		return float64(in.n[i])
	}
	return 0
}

func (fn function) check(t *testing.T, f format, in inputs, out []byte) {
	reference, found := Find(cmp.Or(fn.reference, calledName.FindStringSubmatch(fn.call)[1]), f.digits, f.bias)
	if !found {
		t.Fatal("it has no reference")
	}
	limit := fn.ulps
	if f == half {
		limit = fn.halfULPs
	}
	var worst float64
	failures := 0
	for i, x := range in.x {
		y, got := fn.second(in, i), f.at(out, i)
		want, ulps := reference.Judge(x, y, got)
		if ulps <= limit {
			worst = max(worst, ulps)
		} else if fn.excused == nil || !fn.excused(x, y, got, want) {
			t.Errorf("at %v, %v: got %v, want %v: %.2f ulp, over %v", x, y, got, want, ulps, limit)
			if failures++; failures == 3 {
				t.FailNow()
			}
		}
	}
	t.Logf("%.2f ulp", worst)
}
