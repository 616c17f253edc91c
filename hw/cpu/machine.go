package cpu

// #include <unistd.h>
import "C"

import (
	"bufio"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path"
	"runtime"
	"slices"
	"strconv"
	"strings"

	x86 "golang.org/x/sys/cpu"
	"golang.org/x/sys/unix"

	"gocl/hw"
	"gocl/internal/settings"
	"gocl/target"
)

// bestISA returns the widest instruction set that the processor and the system support.
func bestISA() (target.ISA, error) {
	has := &x86.X86
	switch {
	case !has.HasAVX2 || !has.HasFMA || !has.HasBMI1 || !has.HasBMI2:
		return 0, errors.New("the processor lacks AVX2, FMA or BMI2 (x86-64-v3)")
	case has.HasAVX512F && has.HasAVX512BW && has.HasAVX512CD && has.HasAVX512DQ && has.HasAVX512VL:
		return target.AVX512, nil
	}
	return target.AVX2, nil
}

// chooseISA applies the setting to the best instruction set.
func chooseISA(best target.ISA, setting string) (target.ISA, error) {
	switch setting {
	case "":
		return best, nil
	case "avx2":
		return target.AVX2, nil
	case "avx512":
		if best != target.AVX512 {
			return 0, fmt.Errorf("%s asks for AVX-512, which the processor lacks", settings.CPUISA.Name)
		}
		return best, nil
	}
	return 0, fmt.Errorf("%s is %q; it must be avx2 or avx512", settings.CPUISA.Name, setting)
}

// affinities returns the cores of the process and of the calling thread. The
// process has its main thread's as well, since a host may pin the one that loads gocl.
func affinities() (process, thread unix.CPUSet) {
	// A failure leaves a set empty, and Go's own count is used.
	_ = unix.SchedGetaffinity(os.Getpid(), &process)
	_ = unix.SchedGetaffinity(0, &thread)
	for i := range process {
		process[i] |= thread[i]
	}
	return process, thread
}

// useAllCores frees the calling goroutine from a pinning that its thread inherited.
func useAllCores() {
	if process, thread := affinities(); process != thread {
		runtime.LockOSThread()
		_ = unix.SchedSetaffinity(0, &process) // it still runs where it was
	}
}

// usableCores counts the cores that affinity and control groups allow.
func usableCores(root fs.FS) int {
	process, _ := affinities()
	cores := process.Count()
	if cores == 0 {
		cores = runtime.NumCPU()
	}
	return int(min(float64(cores), math.Ceil(coreQuota(root))))
}

func onlineCores() int { return int(C.sysconf(C._SC_NPROCESSORS_ONLN)) }

// runnableThreads is zero if the system does not say.
func runnableThreads(root fs.FS) (count int) {
	text, _ := fs.ReadFile(root, "proc/loadavg")
	_, _ = fmt.Sscanf(string(text), "%f %f %f %d", new(float64), new(float64), new(float64), &count)
	return count
}

func coreQuota(root fs.FS) float64 {
	quota := math.Inf(1)
	for _, dir := range controlGroups(root, "cpu") {
		if n := readNumbers(root, dir, "cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us"); len(n) == 2 {
			quota = min(quota, float64(n[0])/float64(n[1]))
		}
	}
	return quota
}

// usableMemory is the machine's memory, or a control group's limit.
func usableMemory(root fs.FS) uint64 {
	limit := uint64(C.sysconf(C._SC_PHYS_PAGES)) * pageSize
	for _, dir := range controlGroups(root, "memory") {
		if n := readNumbers(root, dir, "memory.max", "memory.limit_in_bytes"); len(n) == 1 {
			limit = min(limit, n[0])
		}
	}
	return limit
}

// controlGroups returns the folders of the process's groups and their
// ancestors, in version 2 and in a version 1 controller.
func controlGroups(root fs.FS, controller string) (dirs []string) {
	text, _ := fs.ReadFile(root, "proc/self/cgroup") // no file, no groups
	for line := range strings.Lines(string(text)) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3)
		if len(fields) < 3 || fields[1] != "" && !slices.Contains(strings.Split(fields[1], ","), controller) {
			continue
		}
		for group := path.Join("/", fields[2]); ; group = path.Dir(group) {
			dirs = append(dirs, path.Join("sys/fs/cgroup", fields[1], group))
			if group == "/" {
				break
			}
		}
	}
	return dirs
}

// readNumbers returns the positive numbers in those of the files that exist.
func readNumbers(root fs.FS, dir string, files ...string) (numbers []uint64) {
	for _, file := range files {
		text, _ := fs.ReadFile(root, path.Join(dir, file))
		for word := range strings.FieldsSeq(string(text)) {
			if n, err := strconv.ParseUint(word, 10, 64); err == nil && n > 0 {
				numbers = append(numbers, n)
			}
		}
	}
	return numbers
}

// makerIDs gives the PCI ids of the names by which processors call their makers.
var makerIDs = map[string]uint32{"GenuineIntel": 0x8086, "AuthenticAMD": 0x1022, "HygonGenuine": 0x1d94, "CentaurHauls": 0x1d17, "Shanghai": 0x1d17}

// describeProcessor returns the first core's name, its maker and its top clock rate. The maker keeps the
// processor's own spelling: applications take that of a GPU's maker as a reason for their GPU code.
func describeProcessor(root fs.FS) (name string, maker hw.Maker, megahertz int) {
	name = "x86-64 processor"
	if file, err := root.Open("proc/cpuinfo"); err == nil {
		defer file.Close()
		for lines := bufio.NewScanner(file); lines.Scan() && lines.Text() != ""; {
			key, value, _ := strings.Cut(lines.Text(), ":")
			switch value = strings.TrimSpace(value); strings.TrimSpace(key) {
			case "model name":
				name = value
			case "vendor_id":
				if id, known := makerIDs[value]; known {
					maker = hw.Maker{Name: value, ID: id}
				}
			case "cpu MHz":
				rate, _ := strconv.ParseFloat(value, 64)
				megahertz = int(rate)
			}
		}
	}
	if n := readNumbers(root, "sys/devices/system/cpu/cpu0/cpufreq", "cpuinfo_max_freq"); len(n) == 1 {
		megahertz = int(n[0] / 1000)
	}
	return name, maker, megahertz
}

// lastLevelCache returns the size of the largest cache that one core reaches.
func lastLevelCache(root fs.FS) uint64 {
	for index := 3; index >= 2; index-- {
		text, _ := fs.ReadFile(root, fmt.Sprintf("sys/devices/system/cpu/cpu0/cache/index%d/size", index))
		if kibibytes, err := strconv.ParseUint(strings.TrimSuffix(string(text), "K\n"), 10, 64); err == nil {
			return kibibytes << 10
		}
	}
	return uint64(max(C.sysconf(C._SC_LEVEL3_CACHE_SIZE), 1<<20))
}
