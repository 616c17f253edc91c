package main

import (
	"fmt"
	"slices"
)

// mathsWorkloads lists the rows that time one built-in each.
func mathsWorkloads() []workload {
	common := []string{
		"exp(x)", "exp2(x)", "expm1(x)", "log(x)", "log2(x)", "log1p(x)", "pow(x, y)", "sqrt(x)", "rsqrt(x)", "cbrt(x)",
		"hypot(x, y)", "sin(x)", "cos(x)", "tan(x)", "asin(x - 1)", "atan(x)", "atan2(x, y)", "sinh(x)", "tanh(x)",
		"erf(x)", "erfc(x)", "tgamma(x)", "fmod(y, x)",
	}
	native := []string{
		"native_exp(x)", "native_log(x)", "native_powr(x, y)", "native_sin(x)", "native_tan(x)", "native_rsqrt(x)",
		"half_sin(x)", "half_cos(x)", "half_tan(x)",
	}
	var rows []workload
	for _, call := range slices.Concat(common, native) {
		rows = append(rows, workload{name: "float " + call, prepare: callMany[float32]("float", call), tolerance: 1e-3})
	}
	for _, call := range []string{"exp(x)", "log(x)", "pow(x, y)", "sin(x)", "atan2(x, y)"} {
		rows = append(rows, workload{name: "relaxed " + call, tolerance: 1e-3, prepare: func(j *job) {
			j.options = "-cl-fast-relaxed-math"
			callMany[float32]("float", call)(j)
		}})
	}
	for _, call := range common {
		rows = append(rows, workload{name: "double " + call, prepare: callMany[float64]("double", call), tolerance: 1e-12})
	}
	return rows
}

const enableDoubles = "#ifdef cl_khr_fp64\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n#endif\n"

// callMany makes each item call a function so often that memory does not count.
func callMany[T float32 | float64](typeName, call string) func(*job) {
	return func(j *job) {
		if typeName == "double" {
			j.needDoubles()
		}
		j.useSource("call", enableDoubles+fmt.Sprintf(`
			__kernel void call(__global const %[1]s *xs, __global const %[1]s *ys, __global %[1]s *sums, int count) {
				int i = get_global_id(0);
				%[1]s x = xs[i], y = ys[i], sum = 0;
				for (int k = 0; k < count; k++, x += 0.0078125f, y += 0.015625f)
					sum += %[2]s;
				sums[i] = sum;
			}`, typeName, call))
		n := j.size(512, 1<<16, 1<<22)
		j.launch(dims(n), dims(256), input(j, uniform[T](j, n, 0.1, 1.4)), input(j, uniform[T](j, n, 2.5, 5)), result[T](j, n), 64)
	}
}
