package target

import (
	"fmt"
	"slices"
	"strings"
)

// Label names an image's kernel and variant for people, as in saxpy[group=64,whole,n=512].
func (im *Image) Label() string {
	v := &im.Variant
	var parts []string
	add := func(holds bool, format string, values ...any) {
		if holds {
			parts = append(parts, fmt.Sprintf(format, values...))
		}
	}
	size := fmt.Sprintf("%dx%dx%d", v.GroupSize[0], v.GroupSize[1], v.GroupSize[2])
	add(v.GroupSize[0] == 0, "general")
	add(v.GroupSize[0] != 0, "group=%s", strings.TrimSuffix(strings.TrimSuffix(size, "x1"), "x1"))
	add(v.Whole, "whole")
	add(v.DistinctBuffers, "distinct")
	add(v.AlignedBuffers, "aligned")
	add(v.WideIDs, "wide")
	add(v.TightLocal, "tight")
	add(v.Textures, "textures")
	for _, f := range v.Formats {
		add(f != PixelFormat{}, "format=%x:%x", f.Order, f.ChannelType)
	}
	for _, s := range v.Samplers {
		add(s != 0, "sampler=%x", s)
	}
	for i, a := range im.Kernel.Args {
		if value, known := v.Words.valueOf(a); known && a.Name != "" {
			add(true, "%s=%d", a.Name, value)
		} else {
			add(known, "argument%d=%d", i, value)
		}
	}
	add(v.Tuning != Tuning{}, "tuning=%s", v.Tuning)
	return im.Kernel.Name + "[" + strings.Join(parts, ",") + "]"
}

// valueOf returns what is known of an integer argument.
func (w *Words) valueOf(a Arg) (value uint64, known bool) {
	for offset := 0; offset < min(a.Size, 8); offset += 4 {
		if i := slices.IndexFunc(w[:], func(word Word) bool { return int(word.Offset) == a.Offset+offset }); i >= 0 {
			value, known = value|uint64(w[i].Bits)<<(8*offset), true
		}
	}
	return value, known
}
