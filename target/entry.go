package target

import "strings"

// EntryName is the kernel's symbol in PTX and in AMD code objects. It shows the
// kernel's name to profilers, but is never a reserved word, and holds nothing
// that the vendors' parsers could take for syntax.
func (k *Kernel) EntryName() string {
	return "k_" + strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' {
			return r
		}
		return '_'
	}, k.Name)
}
