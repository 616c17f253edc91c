package random

import "slices"

// reduce takes statements out of a kernel for as long as it still fails.
func (k *kernel) reduce(fails func() bool) {
	for root := (&node{body: k.functions}); root.reduce(fails); {
		continue
	}
}

func (n *node) reduce(fails func() bool) (changed bool) {
	for _, inner := range slices.Backward(n.body) {
		// Whole runs go first, so that a few trials clear most of a function.
		for run := len(inner.body); run > 0; run /= 2 {
			for end := len(inner.body); end > 0; end -= run {
				changed = inner.drop(max(end-run, 0), min(end, len(inner.body)), fails) || changed
			}
		}
		changed = inner.reduce(fails) || changed
	}
	return changed
}

// drop takes out the statements from start to end that are not fixed, if the kernel then still fails.
func (n *node) drop(start, end int, fails func() bool) bool {
	whole := n.body
	kept := slices.DeleteFunc(slices.Clone(whole[start:end]), func(inner *node) bool { return !inner.fixed })
	if n.body = slices.Concat(whole[:start], kept, whole[end:]); len(n.body) < len(whole) && fails() {
		return true
	}
	n.body = whole
	return false
}
