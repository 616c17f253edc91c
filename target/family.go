package target

import (
	"fmt"
	"strconv"
	"strings"
)

// ForFamily returns the target of a product family, for compiling with no device.
func ForFamily(family string) (*Target, error) {
	for _, isa := range []ISA{AVX2, AVX512} {
		if t := X86(isa); t.Family == family {
			return t, nil
		}
	}
	if digits, ok := strings.CutPrefix(family, "sm_"); ok {
		if _, err := strconv.ParseUint(digits, 10, 8); err == nil {
			return &Target{Family: family, ISA: PTX, SubGroupSize: 32, Double: true, MaxLocalBytes: 48 << 10}, nil
		}
	}
	return nil, fmt.Errorf("unknown product family %q", family)
}
