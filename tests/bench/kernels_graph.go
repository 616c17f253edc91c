package main

import (
	"cmp"
	"slices"
)

// The host code of the kernels that follow links: graphs, trees, tables and programs.

// flags returns n bytes, of which about the given share are 1 and the rest 0.
func flags(j *job, n int, share float64) []uint8 { return uniform[uint8](j, n, share, 1+share) }

func bfs(j *job) {
	n := j.size(3001, 1_000_003, 12_000_003)
	var nodes, edges []int32
	for i, degree := range uniform[int32](j, n, 2, 11) {
		nodes = append(nodes, int32(len(edges)), degree)
		for range degree {
			edges = append(edges, nearby(j, i, 50_000, n))
		}
	}
	j.launch(dims(roundUp(n, 256)), dims(256), input(j, nodes), input(j, edges), input(j, flags(j, n, 0.2)), input(j, flags(j, n, 0.5)),
		result[uint8](j, n), result[int32](j, n), 5, n)
}

func shortestPaths(j *job) {
	type edge struct {
		from, to      int32
		weight, flags uint16
	}
	n := j.size(1000, 200_000, 4_000_000)
	edges := make([]edge, 8*n)
	for i, bits := range randomBits[uint32](j, len(edges)) {
		edges[i] = edge{int32(i / 8), nearby(j, i/8, 5000, n), uint16(bits % 3000), uint16(bits>>16) & uint16(bits>>8)}
	}
	distance, improved := input(j, uniform[uint32](j, n, 0, 2000)), result[uint32](j, n)
	j.step(func() error { return j.queue.Copy(improved, distance, 4*n) })
	j.launch(dims(roundUp(n, 128)), dims(128), input(j, edges), len(edges), distance, improved, result[uint32](j, 1))
}

// A box is a node of bvh_trace's hierarchy.
type box struct {
	low      [3]float32
	left     int32
	high     [3]float32
	triangle int32
}

// enclose makes boxes[at] the root of a hierarchy for triangles[from:to], which it reorders.
func enclose(boxes []box, at int, triangles [][9]float32, from, to, axis int) []box {
	own := triangles[from:to]
	b := box{low: [3]float32(own[0][:3]), high: [3]float32(own[0][:3]), left: int32(len(boxes)), triangle: int32(from)}
	for _, triangle := range own {
		for i, coordinate := range triangle {
			b.low[i%3], b.high[i%3] = min(b.low[i%3], coordinate), max(b.high[i%3], coordinate)
		}
	}
	if len(own) > 1 {
		b.triangle = -1
		slices.SortFunc(own, func(p, q [9]float32) int { return cmp.Compare(p[axis], q[axis]) })
		boxes = enclose(append(boxes, box{}, box{}), int(b.left), triangles, from, (from+to)/2, (axis+1)%3)
		boxes = enclose(boxes, int(b.left)+1, triangles, (from+to)/2, to, (axis+1)%3)
	}
	boxes[at] = b
	return boxes
}

func bvhTrace(j *job) {
	triangles := make([][9]float32, j.size(500, 5000, 50_000))
	for i := range triangles {
		centre := uniform[float32](j, 3, 0, 1)
		for k, offset := range uniform[float32](j, 9, -0.03, 0.03) {
			triangles[i][k] = centre[k%3] + offset
		}
	}
	boxes := enclose(make([]box, 1), 0, triangles, 0, len(triangles), 0)
	width, height := j.size(64, 192, 1920), j.size(40, 128, 1080)
	j.launch(dims(width, height), dims(8, 8), input(j, boxes), input(j, triangles), result[float32](j, width*height), width, height)
}

func hashJoin(j *job) {
	type slot struct {
		key             uint64
		category, price uint32
	}
	bits, n := j.size(10, 16, 22), j.size(5003, 1_000_003, 32_000_003)
	table, known := make([]slot, 1<<bits), randomBits[uint64](j, 1<<bits)
	for _, key := range known[:len(known)/2] {
		at := key * 0x9e3779b97f4a7c15 >> (64 - bits)
		for table[at].key != 0 {
			at = (at + 1) % uint64(len(table))
		}
		table[at] = slot{key, uint32(key % 32), uint32(key % 1001)}
	}
	keys := uniform[uint64](j, n, 0, float64(len(known)))
	for i, choice := range keys {
		keys[i] = known[choice]
	}
	j.launch(dims(roundUp(n, 256)), dims(256), input(j, table), bits, input(j, keys), bytes(j, n), n, result[uint32](j, 32))
}

func stackMachine(j *job) {
	const longest, deepest = 64, 16
	const pushes, binaries, squash, end = 2, 4, 6, 7 // the kernel's operations, in its order
	formulas, cases := j.size(7, 100, 2000), j.size(200, 4000, 16_000)
	code := randomBits[uint8](j, 2*longest*formulas)
	for formula := range slices.Chunk(code, 2*longest) {
		depth := 0
		for i := 0; i < len(formula); i += 2 {
			switch choice := formula[i]; {
			case depth < 2 || depth < deepest && choice < 110:
				formula[i], depth = choice%pushes, depth+1
			case choice < 220:
				formula[i], depth = pushes+choice%binaries, depth-1
			default:
				formula[i] = squash
			}
		}
		formula[len(formula)-2] = end
	}
	j.launch(dims(cases, formulas), nil, input(j, code), longest, floats(j, 8*cases, -1, 1), cases, result[float32](j, formulas*cases))
}
