package binary

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math/bits"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"gocl/target"
)

// zeInfo is the section .ze_info. Kernels are decoded apart, so that a fault in one spares the others.
type zeInfo struct {
	Version string
	Kernels []yaml.Node
	Misc    []struct {
		Name string
		Args yaml.Node `yaml:"args_info"`
	} `yaml:"kernels_misc_info"`
}

type zeKernel struct {
	Environment struct {
		SIMD         int      `yaml:"simd_size"`
		Registers    int      `yaml:"grf_count"`
		LocalBytes   uint32   `yaml:"slm_size"`
		GroupSize    []uint32 `yaml:"required_work_group_size"`
		SubGroupSize int      `yaml:"required_sub_group_size"`
	} `yaml:"execution_env"`
	Payload []zePayload `yaml:"payload_arguments"`
	Memory  []struct {
		Usage string
		Size  uint32
	} `yaml:"per_thread_memory_buffers"`
}

type zePayload struct {
	Type         string `yaml:"arg_type"`
	Index        uint16 `yaml:"arg_index"`
	Size         uint16
	SourceOffset uint16 `yaml:"source_offset"`
	Space        string `yaml:"addrspace"`
	Access       string `yaml:"access_type"`
	Image        string `yaml:"image_type"`
}

type zeArgument struct {
	Index      uint16
	Name       string
	Space      string `yaml:"address_qualifier"`
	Type       string `yaml:"type_name"` // the name, a semicolon and the size
	Qualifiers string `yaml:"type_qualifiers"`
}

// symbolTableKernel is no kernel, though it is listed as one.
const symbolTableKernel = "Intel_Symbol_Table_Void_Program"

const maxZebinArgs = 2048

func decodeZeInfo(text []byte, hasCode func(kernel string) bool) (kernels []ZebinKernel, err error) {
	var info zeInfo
	if err := yaml.Unmarshal(bytes.TrimRight(text, "\x00"), &info); err != nil {
		return nil, fmt.Errorf("the zebin's .ze_info is damaged: %w", err)
	}
	if !strings.HasPrefix(info.Version, "1.") {
		return nil, fmt.Errorf("the zebin's .ze_info has the unknown version %q", info.Version)
	}
	arguments := map[string]*yaml.Node{}
	for i, misc := range info.Misc {
		arguments[misc.Name] = &info.Misc[i].Args
	}
	for _, node := range info.Kernels {
		var head struct{ Name string }
		if node.Decode(&head) != nil || head.Name == "" {
			return nil, errors.New("the zebin's .ze_info lists a kernel with no name")
		}
		if head.Name == symbolTableKernel {
			continue
		}
		// The code may rely on its groups in any way, and cannot be launched in parts.
		k := ZebinKernel{Kernel: target.Kernel{Name: head.Name, UniformGroups: true, SeesGroups: true}}
		if k.Unusable = k.describe(&node, arguments[k.Name]); k.Unusable == nil && !hasCode(k.Name) {
			k.Unusable = errors.New("it has no code")
		}
		kernels = append(kernels, k)
	}
	return kernels, nil
}

func (k *ZebinKernel) describe(node, argumentsNode *yaml.Node) error {
	var entry zeKernel
	if err := node.Decode(&entry); err != nil {
		return err
	}
	env := entry.Environment
	if env.SIMD != 1 && env.SIMD != 8 && env.SIMD != 16 && env.SIMD != 32 {
		return fmt.Errorf("its SIMD size is %d", env.SIMD)
	}
	k.LocalBytes, k.RequiredSubGroupSize = int(env.LocalBytes), env.SubGroupSize
	k.SubGroupSize, k.LockStep, k.MaxGroupItems = env.SIMD, env.SIMD, maxGroupItems(env.SIMD, env.Registers)
	if len(env.GroupSize) == 3 && env.GroupSize[0] != 0 {
		k.RequiredGroupSize = [3]uint32(env.GroupSize)
		k.Attributes = fmt.Sprintf("reqd_work_group_size(%d,%d,%d)", env.GroupSize[0], env.GroupSize[1], env.GroupSize[2])
	}
	for _, memory := range entry.Memory {
		if memory.Usage == "private_space" {
			k.PrivateBytes += int(memory.Size)
		}
	}
	for _, p := range entry.Payload {
		if err := k.addPayload(p); err != nil {
			return err
		}
	}
	var arguments []zeArgument
	if argumentsNode != nil {
		if err := argumentsNode.Decode(&arguments); err != nil {
			return err
		}
	}
	for _, a := range arguments {
		if err := k.addDeclaration(a); err != nil {
			return err
		}
	}
	return k.layOut()
}

// maxGroupItems applies compute-runtime's rule: the more registers a thread has, the fewer threads make a group.
func maxGroupItems(simd, registers int) int {
	threads := cmp.Or(map[int]int{160: 48, 192: 40, 256: 32, 512: 16}[registers], 64)
	if simd == 8 { // those GPUs run twice as many threads
		threads *= 2
	}
	return min(threads*simd, target.MaxGroupItems)
}

func (k *ZebinKernel) arg(index uint16) (*target.Arg, error) {
	if index >= maxZebinArgs {
		return nil, fmt.Errorf("it has an argument number %d", index)
	}
	k.Args = append(k.Args, make([]target.Arg, max(int(index)+1-len(k.Args), 0))...)
	return &k.Args[index], nil
}

// addPayload learns of an argument from a part that the code reads.
func (k *ZebinKernel) addPayload(p zePayload) error {
	k.UsesPrintf = k.UsesPrintf || p.Type == "printf_buffer"
	if p.Type != "arg_byvalue" && p.Type != "arg_bypointer" {
		return nil
	}
	arg, err := k.arg(p.Index)
	if err != nil {
		return err
	}
	if p.Type == "arg_byvalue" {
		arg.Size = max(arg.Size, int(p.SourceOffset)+int(p.Size))
		return nil
	}
	if !setPointerKind(arg, p.Space) {
		return fmt.Errorf("argument %d has the address space %q", p.Index, p.Space)
	}
	if arg.Kind != target.ImageArg {
		return nil
	}
	arg.Shape, arg.Access = zeShapes[p.Image], zeAccesses[p.Access]
	if arg.Shape == target.NoImage || arg.Access == target.NoAccess {
		return fmt.Errorf("argument %d is an image of the type %q and the access %q", p.Index, p.Image, p.Access)
	}
	return nil
}

var (
	zeShapes = map[string]target.ImageShape{
		"image_1d": target.Image1D, "image_buffer": target.Image1DBuffer, "image_1d_array": target.Image1DArray,
		"image_2d": target.Image2D, "image_2d_array": target.Image2DArray, "image_3d": target.Image3D,
		"image_2d_depth": target.Image2DDepth, "image_2d_array_depth": target.Image2DArrayDepth,
	}
	zeAccesses = map[string]target.Access{"readonly": target.ReadOnly, "writeonly": target.WriteOnly, "readwrite": target.ReadWrite}
)

func setPointerKind(arg *target.Arg, space string) bool {
	kind, ok := map[string]target.ArgKind{
		"global": target.GlobalArg, "constant": target.ConstantArg, "local": target.LocalArg,
		"image": target.ImageArg, "sampler": target.SamplerArg,
	}[space]
	if ok && arg.Kind == target.ValueArg {
		arg.Kind, arg.Size = kind, 8
	}
	return ok
}

// addDeclaration takes the source's view, which has the true size: the payload pads and omits.
func (k *ZebinKernel) addDeclaration(a zeArgument) error {
	arg, err := k.arg(a.Index)
	if err != nil {
		return err
	}
	typeName, sizeText, _ := strings.Cut(a.Type, ";")
	arg.Name, arg.TypeName = a.Name, typeName
	arg.Const, arg.Restrict = strings.Contains(a.Qualifiers, "const"), strings.Contains(a.Qualifiers, "restrict")
	arg.Volatile = strings.Contains(a.Qualifiers, "volatile")
	setPointerKind(arg, strings.TrimPrefix(a.Space, "__"))
	if size, err := strconv.ParseUint(sizeText, 10, 16); err == nil && arg.Kind == target.ValueArg {
		arg.Size = int(size)
	}
	return nil
}

func (k *ZebinKernel) layOut() error {
	for i := range k.Args {
		arg := &k.Args[i]
		if arg.Size == 0 {
			return fmt.Errorf("argument %d is not described", i)
		}
		arg.Align = min(1<<bits.TrailingZeros(uint(arg.Size)), 8)
	}
	k.LayOut()
	return nil
}
