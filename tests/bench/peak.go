package main

import (
	"fmt"
	"strings"
)

// peakWorkloads lists the rows that look for a device's limits at each vector
// width, as clpeak does.
func peakWorkloads() []workload {
	var rows []workload
	add := func(typeName, what string, tolerance float64, prepare func(j *job, typeName string, lanes int)) {
		for lanes := 1; lanes <= 16; lanes *= 2 {
			rows = append(rows, workload{
				name: vectorName(typeName, lanes) + " " + what, tolerance: tolerance,
				prepare: func(j *job) { prepare(j, typeName, lanes) },
			})
		}
	}
	add("float", "mad chain", 1e-4, chain[float32]("mad(A, B, A)", -0.5, -0.1))
	add("double", "mad chain", 1e-12, chain[float64]("mad(A, B, A)", -0.5, -0.1))
	add("uint", "multiply chain", 0, chain[uint32]("A * B + 1", 0, 1<<32))
	add("float", "loads", 1e-6, loads)
	return rows
}

func vectorName(typeName string, lanes int) string {
	if lanes == 1 {
		return typeName
	}
	return fmt.Sprint(typeName, lanes)
}

// peakPrelude defines the scalar T, the vector V, and SUM of a V's lanes.
func peakPrelude(typeName string, lanes int) string {
	terms := []string{"v"}
	if lanes > 1 {
		terms = make([]string, lanes)
		for i := range terms {
			terms[i] = fmt.Sprintf("v.s%x", i)
		}
	}
	return fmt.Sprintf("%stypedef %s T;\ntypedef %s V;\n#define SUM(v) (%s)\n",
		enableDoubles, typeName, vectorName(typeName, lanes), strings.Join(terms, " + "))
}

// chain makes every operation wait for the one before.
func chain[T number](step string, low, high float64) func(*job, string, int) {
	return func(j *job, typeName string, lanes int) {
		if typeName == "double" {
			j.needDoubles()
		}
		j.useSource("chain", peakPrelude(typeName, lanes)+fmt.Sprintf(`
			#define STEP(A, B) B = %s;
			#define FOUR STEP(y, x) STEP(x, y) STEP(y, x) STEP(x, y)
			__kernel void chain(__global const V *start, __global T *out) {
				V x = start[0], y = start[get_local_id(0)];
				for (int i = 0; i < %d; i++) {
					FOUR FOUR FOUR FOUR
				}
				out[get_global_id(0)] = SUM(y);
			}`, step, 128/lanes))
		n := j.size(256, 1<<16, 1<<22)
		j.launch(dims(n), dims(256), input(j, uniform[T](j, 256*lanes, low, high)), result[T](j, n))
	}
}

func loads(j *job, typeName string, lanes int) {
	const each = 16
	j.useSource("loads", peakPrelude(typeName, lanes)+fmt.Sprintf(`
		__kernel void loads(__global const V *in, __global T *out) {
			int id = get_group_id(0) * get_local_size(0) * %[1]d + get_local_id(0);
			V sum = 0;
			#pragma unroll
			for (int i = 0; i < %[1]d; i++, id += get_local_size(0))
				sum += in[id];
			out[get_global_id(0)] = SUM(sum);
		}`, each))
	n := j.size(1<<16, 1<<24, 1<<27)
	items := n / each / lanes
	j.launch(dims(items), dims(256), floats(j, n, 0, 1), result[float32](j, items))
}
