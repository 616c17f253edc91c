package random

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"testing"

	"gocl/cl"
	"gocl/internal/kerneltest"
	"gocl/internal/oracle"
	"gocl/internal/settings"
)

var (
	firstSeed   = flag.Uint64("seed", 0, "the seed of the first kernel")
	kernelCount = flag.Uint64("kernels", 150, "the number of kernels")
	answersPath = flag.String("answers", "", "a file that keeps the oracle's answers")
	reducing    = flag.Bool("reduce", false, "cut each failing kernel down, and show it")
)

// batchSize kernels share one run of the oracle's compiler.
const batchSize = 100

func TestMain(m *testing.M) {
	os.Setenv(settings.Cache.Name, "off")
	os.Exit(m.Run())
}

func TestKernelsMatchTheOracle(t *testing.T) {
	known, err := loadAnswers(*answersPath)
	if err != nil {
		t.Fatal(err)
	}
	for seed, end := *firstSeed, *firstSeed+*kernelCount; seed < end; {
		var batch []*kernel
		for ; seed < end && len(batch) < batchSize; seed++ {
			batch = append(batch, generate(seed))
		}
		if err := known.learn(t.TempDir(), batch); errors.Is(err, errNoClang) {
			oracle.Missing(t, "no answers are stored for these seeds, and %v", err)
		} else if err != nil {
			t.Fatal(err)
		}
		kerneltest.Each(t, func(d *kerneltest.Device) {
			for _, k := range batch {
				d.Run(fmt.Sprint("seed ", k.seed), func(t *testing.T) { check(t, d, k, known.known[k.question()]) })
			}
		})
	}
}

func TestDefaultSeedsNeedNoOracle(t *testing.T) {
	stored, err := loadAnswers("")
	if err != nil {
		t.Fatal(err)
	}
	if _, found := stored.known[generate(0).question()]; !found {
		t.Error("testdata/answers.txt is out of date; see the package's documentation")
	}
}

func check(t *testing.T, d *kerneltest.Device, k *kernel, want digest) {
	// Any tuning may come to run a hot kernel.
	tunings := []string{"off", "1", "8u", "off", "16s", "32ns", "64", "32u", "1u", "0r", "8ur"}
	t.Setenv(settings.CPUTuning.Name, tunings[int(k.seed)%len(tunings)])
	got, err := run(d, k)
	if err == nil && digestOf(got...) == want {
		return
	}
	t.Errorf("the result differs from the oracle's (error: %v)", err)
	if !*reducing {
		return
	}
	folder, failed, last := t.TempDir(), err != nil, ""
	k.reduce(func() bool {
		results, err := askOracle(folder, []*kernel{k})
		if err != nil {
			return false
		}
		got, err := run(d, k)
		fails := (err != nil) == failed && !slices.EqualFunc(got, results[0], bytes.Equal)
		if fails {
			last = difference(got, results[0])
		}
		return fails
	})
	t.Logf("%s\n// %s %+v\n// %s", k.source(), k.options, k.launch, last)
}

func difference(got, want [][]byte) string {
	for i, buffer := range got {
		for at := 0; at < len(buffer); at += 8 {
			if !bytes.Equal(buffer[at:at+8], want[i][at:at+8]) {
				return fmt.Sprintf("argument %d, 64-bit word %d: bytes %x, want %x", i, at/8, buffer[at:at+8], want[i][at:at+8])
			}
		}
	}
	return "no result"
}

func (l launch) ndRange() (r cl.NDRange) {
	for d := range l.dimensions {
		r.Offset, r.Global, r.Local = append(r.Offset, l.offset[d]), append(r.Global, uint64(l.global[d])), append(r.Local, uint64(l.local[d]))
	}
	if l.anyGroups {
		r.Local = nil
	}
	return r
}

// run returns the kernel's buffers. Unlike kerneltest, it survives a failure, which may then be reduced.
func run(d *kerneltest.Device, k *kernel) ([][]byte, error) {
	program, err := d.Context.NewProgram(common + k.source())
	if err != nil {
		return nil, err
	}
	defer program.Release()
	if err := program.Build(nil, k.options); err != nil {
		log, _ := program.BuildInfo(d.Device, cl.ProgramBuildLog)
		return nil, fmt.Errorf("%w\n%.2000v", err, log)
	}
	entry, err := program.NewKernel(k.name())
	if err != nil {
		return nil, err
	}
	defer entry.Release()
	l, hosts := k.launch, k.launch.buffers()
	var buffers []*cl.Mem
	for _, host := range append(hosts[:3:3], input()) {
		buffer, err := d.Context.NewBuffer(cl.MemCopyHostPtr, uint64(len(host)), cl.Slice(host), nil)
		if err != nil {
			return nil, err
		}
		defer buffer.Release()
		buffers = append(buffers, buffer)
	}
	err = errors.Join(
		entry.SetArgs(buffers[0], buffers[1], buffers[2], cl.LocalMemory(4*l.groupItems()), buffers[3], l.n, l.big, l.args),
		d.Queue.Launch(entry, l.ndRange(), cl.Sync{}))
	for i, host := range hosts {
		err = errors.Join(err, d.Queue.Read(buffers[i], 0, cl.Slice(host), cl.Sync{Block: true}))
	}
	if err != nil {
		return nil, err
	}
	return hosts, nil
}
