package options

import (
	"slices"
	"strings"
)

// Applications pass options of NVIDIA's, AMD's and Intel's compilers, often to
// every device. Those listed here only steer an optimiser, permit something, or
// ask for reports, so a program means the same without them.
var (
	hints = strings.Fields(`-O -O0 -O1 -O2 -O3 -O4 -O5 -Os -Oz -Og -Ofast -g0 -g1 -g2 -g3 -gline-tables-only
		-funroll-loops -fno-unroll-loops -finline-functions -fno-inline -fvectorize -fno-vectorize -fno-slp-vectorize
		-fstrict-aliasing -fno-strict-aliasing -fno-builtin -ffast-math -fno-math-errno -ffp-contract=fast -ffp-contract=on
		-pedantic -cl-no-signed-zeroes -legacy -frontend=edg -frontend=clang -fno-alias -fuse-native -mcumode -mno-cumode
		-nv-line-info -nv-m64 -profiling -enable-native-debug`)
	hintPrefixes = strings.Fields(`-cl-nv- -cl-intel- -ze- -fbin- -fno-bin- -save-temps -Wb, -mcode-object-version=
		-auto-prefetch-level= -dump-opt-asm= -dump-opt-llvm= -ferror-limit=`)
	// The next word is the value of these.
	hintsWithValue = strings.Fields(`-cl-nv-maxrregcount -cl-nv-opt-level -cl-nv-arch -mllvm -igc_opts -s
		-cl-intel-num-thread-per-eu -cl-intel-reqd-eu-thread-count`)
)

func isHint(word string) bool {
	return slices.Contains(hints, word) || slices.Contains(hintsWithValue, word) ||
		slices.ContainsFunc(hintPrefixes, func(prefix string) bool { return strings.HasPrefix(word, prefix) })
}
