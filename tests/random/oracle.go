package random

import (
	"bytes"
	"context"
	"crypto/sha256"
	_ "embed"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

var (
	//go:embed oracle/prelude.cl
	prelude string
	//go:embed oracle/driver.c
	driver string
)

// input is the buffer that all kernels read. A part of it holds plain floats.
var input = sync.OnceValue(func() (data []byte) {
	for d := (dice{rand.NewPCG(1, 2)}); len(data) < inputBytes; {
		word := pick[any](d, d.Uint64(), d.Uint64(), d.bits(), [2]float32{float32(d.below(999)) / 7, -2.5}, float64(d.below(999))/3)
		data, _ = binary.Append(data, binary.LittleEndian, word) // each has a fixed size
	}
	return data
})

// digest stands for the contents of a kernel's buffers, or for its source and launches.
type digest string

func digestOf(parts ...[]byte) digest {
	sum := sha256.Sum256(slices.Concat(parts...))
	return digest(hex.EncodeToString(sum[:6]))
}

// hostLaunch is struct request in oracle/driver.c.
type hostLaunch struct {
	Offset, Global, Local [3]uint64
	BufferBytes           [4]uint64
	Barriers, Aliased     uint64
	N                     int32
	Big                   uint32
	Args                  arguments
}

func (l launch) request() []byte {
	h, buffers := hostLaunch{Offset: l.offset, N: l.n, Big: l.big, Args: l.arguments()}, l.buffers()
	for d := range 3 {
		h.Global[d], h.Local[d] = uint64(l.global[d]), uint64(l.local[d])
	}
	for i, buffer := range buffers {
		h.BufferBytes[i] = uint64(len(buffer))
	}
	if l.aliased {
		h.Aliased = 1
	}
	if l.barriers {
		h.Barriers = 1
	}
	request, _ := binary.Append(nil, binary.LittleEndian, h) // it has a fixed size
	return request
}

var errNoClang = errors.New("the oracle needs clang on PATH")

func findClang() (string, error) {
	for _, name := range []string{"clang-15", "clang"} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", errNoClang
}

// result is a kernel's buffers after a launch.
type result [][]byte

// askOracle compiles the kernels together in a folder, and returns the result of each launch of each.
func askOracle(folder string, kernels []*kernel) ([][]result, error) {
	clang, err := findClang()
	if err != nil {
		return nil, err
	}
	for name, text := range map[string]string{"batch.cl": batchSource(kernels), "driver.c": driver} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			return nil, err
		}
	}
	requests := slices.Clone(input())
	for i, k := range kernels {
		for _, l := range k.launches {
			requests = append(binary.LittleEndian.AppendUint32(requests, uint32(i)), l.request()...)
			requests = append(requests, slices.Concat(l.buffers()...)...)
		}
	}
	var output []byte
	for _, command := range [][]string{
		{clang, "-c", "-w", "-O0", "-fPIC", "-cl-std=CL2.0", "-cl-no-stdinc", "-ffp-contract=off", "batch.cl"},
		{clang, "-w", "-o", "oracle", "driver.c", "batch.o", "-lm"},
		{"./oracle"},
	} {
		if output, err = execute(folder, requests, command); err != nil {
			return nil, err
		}
	}
	results := make([][]result, len(kernels))
	for i, k := range kernels {
		for _, l := range k.launches {
			buffers := l.buffers()
			for _, buffer := range buffers {
				output = output[copy(buffer, output):]
			}
			results[i] = append(results[i], buffers)
		}
	}
	return results, nil
}

func batchSource(kernels []*kernel) string {
	var text, cases strings.Builder
	text.WriteString(prelude + common)
	for i, k := range kernels {
		text.WriteString(k.source())
		fmt.Fprintf(&cases, "if (k == %d) %s(out, plane, mirror, sums, scratch, in, n, big, *args);\n", i, k.name())
	}
	return text.String() + "void dispatch(int k, global ulong *out, global uchar *plane, global uchar *mirror, global uint *sums, global uint *scratch,\n" +
		"global uint *in, int n, uint big, global Args *args) {\n" + cases.String() + "}\n"
}

func execute(folder string, stdin []byte, args []string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	defer cancel()
	var stderr bytes.Buffer
	command := exec.CommandContext(ctx, args[0], args[1:]...)
	command.Dir, command.Stdin, command.Stderr = folder, bytes.NewReader(stdin), &stderr
	output, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("%v: %w\n%.3000s", args, err, stderr.Bytes())
	}
	return output, nil
}
