package spirv_test

import (
	"bytes"
	"encoding/binary"
	"os"
	"strings"
	"testing"

	"gocl/compiler"
	"gocl/compiler/options"
	"gocl/compiler/spirv/spv"
	"gocl/internal/oracle"
	"gocl/target"
)

// header gives the first word of an instruction.
func header(op spv.Op, words uint32) []byte {
	return binary.LittleEndian.AppendUint32(nil, words<<16|uint32(op))
}

func TestIntelsBuiltinsBecomeItsInstructions(t *testing.T) {
	list := "acm-g10"
	if *families != "" {
		list = *families
	}
	text, err := os.ReadFile(dialect)
	if err != nil {
		t.Fatal(err)
	}
	for family := range strings.SplitSeq(list, ",") {
		device, _ := target.ForFamily(family)
		words := map[bool]string{true: "-DSIZE=8 -DRUN=int"}[device.IntelIP.HasSIMD8()]
		parsed, _ := options.Parse(words, options.Build)
		p, err := compiler.Build(compiler.Source{Text: text}, parsed, device)
		if err != nil {
			t.Fatal(err)
		}
		for _, k := range p.Kernels {
			module := code(t, k, target.Variant{Whole: true})
			oracle.Validate(t, module)
			marks := map[string][][]byte{
				"blocks":   {header(spv.OpSubgroupBlockReadINTEL, 4), header(spv.OpSubgroupBlockWriteINTEL, 3)},
				"lanes":    {header(spv.OpGroupFMin, 6), header(spv.OpSubgroupShuffleUpINTEL, 6)},
				"matrices": {[]byte("_Z36intel_sub_group_u4_i4_matrix_mad_k64")},
			}[k.Name]
			for _, mark := range marks {
				if want := k.Name != "matrices" || device.IntelIP.MatrixColumns() != 0; bytes.Contains(module, mark) != want {
					t.Errorf("on %s, %s has %q: %v", family, k.Name, mark, !want)
				}
			}
			t.Log(family, k.Name, instructions(t, zebinOf(t, family, [][]byte{module}), k.EntryName()))
		}
	}
}
