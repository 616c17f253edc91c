package builtins

import (
	"maps"
	"slices"
	"testing"
)

// allNames lists every built-in, in order.
func allNames() []string {
	names := slices.Sorted(maps.Keys(signatures()))
	const lanes = "{,2,3,4,8,16}"
	const modes = "{,_rte,_rtz,_rtp,_rtn}"
	names = expandBraces(names, "convert_{,u}{char,short,int,long}"+lanes+"{,_sat}"+modes)
	names = expandBraces(names, "convert_{half,float,double}"+lanes+modes)
	return expandBraces(names, "as_{char,uchar,short,ushort,int,uint,long,ulong,half,float,double}"+lanes)
}

func TestSymbolsAreDistinctAndParse(t *testing.T) {
	seen := map[string]bool{}
	for _, name := range allNames() {
		overloads := Overloads(name, everything())
		if len(overloads) == 0 {
			t.Errorf("%s has no overloads", name)
		}
		for _, o := range overloads {
			symbol := o.Symbol()
			parsed, params, ok := parseSymbol(symbol)
			if seen[symbol] || !ok || Symbol(parsed, params) != symbol {
				t.Errorf("%v: symbol %s repeats or does not parse", o, symbol)
			}
			seen[symbol] = true
		}
	}
}

func TestOverloadsFollowTheLanguage(t *testing.T) {
	cl12 := Language{Version: 120}
	for _, c := range []struct {
		name      string
		language  Language
		count     int
		signature string
	}{
		{"sin", cl12, 6, "float3 sin(float3)"},
		{"sin", everything(), 18, "half16 sin(half16)"},
		{"upsample", cl12, 36, "long2 upsample(int2, uint2)"},
		{"vload_half8", cl12, 4, "float8 vload_half8(ulong, constant const half *)"},
		{"vstorea_half3_rtz", cl12, 3, "void vstorea_half3_rtz(float3, ulong, local half *)"},
		{"convert_uchar4_sat_rte", cl12, 9, "uchar4 convert_uchar4_sat_rte(float4)"},
		{"as_size_t", cl12, 11, "ulong as_size_t(short3)"},
		{"atomic_load", everything(), 18, "float atomic_load(generic volatile atomic_float *)"},
		{"write_imagei", cl12, 22, "void write_imagei(write_only image1d_array_t, int2, int4)"},
		{name: "convert_float_sat", language: everything()},
		{name: "convert_int5", language: everything()},
		{name: "to_global", language: cl12},
		{name: "ctz", language: cl12},
		{name: "__gocl_approx_rcp", language: cl12},
	} {
		overloads := Overloads(c.name, c.language)
		found := slices.ContainsFunc(overloads, func(o Overload) bool { return o.String() == c.signature })
		if len(overloads) != c.count || c.count > 0 && !found {
			t.Errorf("%s: want %d overloads with %q, got %v", c.name, c.count, c.signature, overloads)
		}
	}
}
