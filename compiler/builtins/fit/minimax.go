package main

import (
	"math/big"
	"slices"
)

// A node is a point at which a polynomial should have a value. Its weight turns
// the polynomial's error there into that of the function that uses it.
type node struct {
	x, value, weight number
	emphasis         float64
}

// chebyshevNodes never gives an end or the middle, where targets often divide by zero.
func chebyshevNodes(s shape, target func(x number) (value, weight number)) []node {
	nodes := make([]node, 8*s.terms)
	for i := range nodes {
		angle := pi().times(float64(i) + 0.5).over(float64(len(nodes)))
		x := cosine(angle.mul(angle)).plus(1).times((s.high - s.low) / 2).plus(s.low)
		value, weight := target(x)
		nodes[i] = node{x, value, weight, 1}
	}
	return nodes
}

// minimax returns coefficients of so many bits, lowest first, that nearly
// minimise the greatest weighted error, and that error.
//
// Lawson's iteration finds the emphasis under which least squares give the
// minimax polynomial. The coefficients are then rounded one at a time, and the
// rest refitted to make up for it.
func minimax(nodes []node, terms int, bits uint) (coefficients []number, worst float64) {
	const iterations = 20
	for range iterations {
		errors := weightedErrors(nodes, newEquations(nodes, terms).solve(nil))
		greatest := slices.Max(errors)
		for i := range nodes {
			nodes[i].emphasis *= errors[i] / greatest
		}
	}
	equations := newEquations(nodes, terms)
	for k := range terms {
		coefficients = append(coefficients, equations.solve(coefficients)[k].round(bits, big.ToNearestEven))
	}
	return coefficients, slices.Max(weightedErrors(nodes, coefficients))
}

func weightedErrors(nodes []node, coefficients []number) []float64 {
	errors := make([]float64, len(nodes))
	for i, n := range nodes {
		sum := num(0)
		for _, c := range slices.Backward(coefficients) {
			sum = sum.mul(n.x).add(c)
		}
		errors[i] = sum.sub(n.value).mul(n.weight).abs()
	}
	return errors
}

// equations are the normal equations; row i and column j hold moments[i+j].
type equations struct{ moments, right []number }

func newEquations(nodes []node, terms int) equations {
	zero := []number{num(0)}
	e := equations{slices.Repeat(zero, 2*terms-1), slices.Repeat(zero, terms)}
	for _, n := range nodes {
		power := n.weight.mul(n.weight).times(n.emphasis)
		for k := range e.moments {
			e.moments[k] = e.moments[k].add(power)
			if k < terms {
				e.right[k] = e.right[k].add(power.mul(n.value))
			}
			power = power.mul(n.x)
		}
	}
	return e
}

// solve returns the best coefficients that start with the fixed ones. The
// matrix is positive definite, so it needs no pivoting.
func (e equations) solve(fixed []number) []number {
	terms := len(e.right)
	rows, right := make([][]number, terms), slices.Clone(e.right)
	for i := range rows {
		rows[i] = slices.Clone(e.moments[i : i+terms])
	}
	for pivot := terms - 1; pivot > len(fixed); pivot-- {
		for i := len(fixed); i < pivot; i++ {
			factor := rows[i][pivot].div(rows[pivot][pivot])
			for j := range pivot {
				rows[i][j] = rows[i][j].sub(factor.mul(rows[pivot][j]))
			}
			right[i] = right[i].sub(factor.mul(right[pivot]))
		}
	}
	solution := slices.Clone(fixed)
	for i := len(fixed); i < terms; i++ {
		for j, known := range solution {
			right[i] = right[i].sub(rows[i][j].mul(known))
		}
		solution = append(solution, right[i].div(rows[i][i]))
	}
	return solution
}
