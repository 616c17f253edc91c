package spirv_test

import (
	"bytes"
	"debug/elf"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"

	"gocl/compiler"
	"gocl/internal/oracle"
	"gocl/target"
)

// described is what Intel's compiler tells its driver of a kernel, in the section .ze_info.
type described struct {
	Name        string
	Environment struct {
		LocalBytes   int      `yaml:"slm_size"`
		GroupSize    []uint32 `yaml:"required_work_group_size"`
		SIMD         int      `yaml:"simd_size"`
		SubGroupSize int      `yaml:"required_sub_group_size"`
	} `yaml:"execution_env"`
	Payload []payload `yaml:"payload_arguments"`
}

type payload struct {
	Type      string `yaml:"arg_type"`
	Index     int    `yaml:"arg_index"`
	Size      int
	Space     string `yaml:"addrspace"`
	Access    string `yaml:"access_type"`
	Image     string `yaml:"image_type"`
	Alignment int    `yaml:"slm_alignment"`
}

func describe(t *testing.T, zebin []byte) map[string]described {
	file, err := elf.NewFile(bytes.NewReader(zebin))
	if err != nil {
		t.Fatal(err)
	}
	var info struct{ Kernels []described }
	text, _ := file.Section(".ze_info").Data()
	if err := yaml.Unmarshal(bytes.TrimRight(text, "\x00"), &info); err != nil {
		t.Fatal(err)
	}
	kernels := map[string]described{}
	for _, k := range info.Kernels {
		kernels[k.Name] = k
	}
	return kernels
}

// argument returns the part of the payload that the driver fills from an argument. Code that does not read it may have none.
func (k described) argument(index int) (payload, bool) {
	i := slices.IndexFunc(k.Payload, func(p payload) bool { return p.Index == index && strings.HasPrefix(p.Type, "arg_by") })
	if i < 0 {
		return payload{}, false
	}
	return k.Payload[i], true
}

var spaces = map[target.ArgKind]string{
	target.GlobalArg: "global", target.LocalArg: "local", target.ImageArg: "image", target.SamplerArg: "sampler",
}

// disagreements lists how the driver would treat our code otherwise than the runtime expects, or than it treats the source's.
func disagreements(image *target.Image, ours, source described) (found []string) {
	report := func(format string, args ...any) { found = append(found, fmt.Sprintf(format, args...)) }
	k := image.Kernel
	for i, param := range image.Parameters {
		got, used := ours.argument(i)
		if !used {
			continue
		}
		if got.Space != spaces[param.Kind] || param.Kind == target.ValueArg && got.Size != param.Size {
			report("the parameter %+v is %+v", param, got)
		}
		want, used := source.argument(slices.IndexFunc(k.Args, func(a target.Arg) bool { return a.Offset == param.Offset }))
		if used && (got.Alignment < want.Alignment || param.Kind == target.ImageArg && (got.Image != want.Image || got.Access != want.Access)) {
			report("the parameter %+v is %+v, and from the source %+v", param, got, want)
		}
	}
	for _, p := range ours.Payload {
		if p.Index >= len(image.Parameters) && strings.HasPrefix(p.Type, "arg_by") || p.Type == "printf_buffer" {
			report("the runtime does not pass %+v", p)
		}
	}
	// The source's may be larger: Intel's compiler pads, and keeps variables that gocl drops.
	if got := ours.Environment.LocalBytes; got > image.LocalBytes {
		report("it takes %d bytes of local memory, where the runtime leaves %d; from the source, %d", got, image.LocalBytes, source.Environment.LocalBytes)
	}
	if got, want := ours.Environment.GroupSize, source.Environment.GroupSize; !image.FlatGroups && !slices.Equal(got, want) {
		report("it requires groups of %v, and from the source %v", got, want)
	}
	if want := source.Environment.SubGroupSize; k.UsesSubGroups && want != 0 && ours.Environment.SIMD != want {
		report("it has sub-groups of %d, and from the source %d", ours.Environment.SIMD, want)
	}
	return found
}

func TestDriverIsToldWhatTheSourceWouldTellIt(t *testing.T) {
	list, paths := "tgllp", sources(arguments)
	if *families != "" {
		list, paths = *families, sources(arguments, images, benchmarks, *more)
	}
	for family := range strings.SplitSeq(list, ",") {
		eachProgram(t, family, paths, func(t *testing.T, path string, kernels []*compiler.Kernel) {
			text, _ := os.ReadFile(path)
			folder, _ := filepath.Abs(filepath.Dir(path))
			fromSource := describe(t, oracle.Ocloc(t, text, family, "--format", "zebin", "-options", optionsFor(folder, text)))
			for _, k := range kernels {
				image, err := k.Image(target.Variant{Whole: true, GroupSize: k.RequiredGroupSize, Textures: k.TakesTextures()})
				if err != nil {
					t.Fatal(err)
				}
				ours := describe(t, zebinOf(t, family, [][]byte{image.Code}))
				for _, disagreement := range disagreements(image, ours[k.EntryName()], fromSource[k.Name]) {
					t.Errorf("%s: %s", k.Name, disagreement)
				}
			}
			t.Logf("%d kernels", len(kernels))
		})
	}
}
