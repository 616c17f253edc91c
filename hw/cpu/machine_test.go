package cpu

import (
	"math"
	"testing"
	"testing/fstest"

	"gocl/hw"
	"gocl/target"
)

func files(pairs ...string) fstest.MapFS {
	root := fstest.MapFS{}
	for i := 0; i < len(pairs); i += 2 {
		root[pairs[i]] = &fstest.MapFile{Data: []byte(pairs[i+1])}
	}
	return root
}

func TestControlGroupsLimitTheDevice(t *testing.T) {
	version2 := files("proc/self/cgroup", "0::/job/step\n",
		"sys/fs/cgroup/job/step/cpu.max", "max 100000\n", "sys/fs/cgroup/job/cpu.max", "50000 100000\n",
		"sys/fs/cgroup/job/step/memory.max", "1048576\n", "sys/fs/cgroup/memory.max", "max\n")
	version1 := files("proc/self/cgroup", "4:memory:/job\n2:cpu,cpuacct:/job\n",
		"sys/fs/cgroup/cpu,cpuacct/job/cpu.cfs_quota_us", "-1\n", "sys/fs/cgroup/cpu,cpuacct/job/cpu.cfs_period_us", "100000\n",
		"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "50000\n", "sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n",
		"sys/fs/cgroup/memory/job/memory.limit_in_bytes", "1048576\n")
	for i, root := range []fstest.MapFS{version1, version2} {
		if coreQuota(root) != 0.5 || usableCores(root) != 1 || usableMemory(root) != 1<<20 {
			t.Errorf("version %d: quota %v, %d cores, %d bytes", i+1, coreQuota(root), usableCores(root), usableMemory(root))
		}
	}
	if quota := coreQuota(files()); !math.IsInf(quota, 1) {
		t.Errorf("with no group, the quota is %v", quota)
	}
}

func TestChooseISA(t *testing.T) {
	for _, c := range []struct {
		best    target.ISA
		setting string
		want    target.ISA
	}{
		{target.AVX512, "", target.AVX512}, {target.AVX512, "avx2", target.AVX2}, {target.AVX512, "avx512", target.AVX512},
		{target.AVX2, "avx512", 0}, {target.AVX2, "sse", 0},
	} {
		if got, err := chooseISA(c.best, c.setting); got != c.want || (err != nil) != (c.want == 0) {
			t.Errorf("%+v: got %v, %v", c, got, err)
		}
	}
}

func TestRunnableThreads(t *testing.T) {
	if got := runnableThreads(fstest.MapFS{"proc/loadavg": {Data: []byte("0.52 1.58 11.59 7/1234 56789\n")}}); got != 7 {
		t.Errorf("%d threads, want 7", got)
	}
}

func TestTheProcessorNamesItsMaker(t *testing.T) {
	for name, want := range map[string]hw.Maker{
		"GenuineIntel": {Name: "GenuineIntel", ID: 0x8086}, "AuthenticAMD": {Name: "AuthenticAMD", ID: 0x1022}, "Unheard": {},
	} {
		if _, got, _ := describeProcessor(files("proc/cpuinfo", "processor\t: 0\nvendor_id\t: "+name+"\n")); got != want {
			t.Errorf("%s gives %+v", name, got)
		}
	}
}
