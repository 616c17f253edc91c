package jit

import (
	"sync"
	"testing"
	"time"

	"gocl/hw"
	"gocl/target"
)

// withCores gives the background some idle cores, whatever the machine has.
func withCores(t *testing.T, cores int) {
	background.update(func() {
		background.cores, background.hasIdleCore = func() int { return cores }, func() bool { return true }
	})
	settle()
	t.Cleanup(settle)
}

// settle waits until the background has nothing left to do.
func settle() {
	for idle := false; !idle; time.Sleep(100 * time.Microsecond) {
		background.update(func() { idle = background.running+len(background.needed)+len(background.speculative) == 0 })
	}
}

func (k *Kernel) loads() int { return k.fake().Counts().Calls["Load"] }

// holdLoads blocks the driver's loads until release is called. started gets a value for each.
func (k *Kernel) holdLoads(t *testing.T) (started chan struct{}, release func()) {
	started, gate := make(chan struct{}, 100), make(chan struct{})
	k.fake().Follow(func(call string) error {
		if call == "Load" {
			started <- struct{}{}
			<-gate
		}
		return nil
	})
	release = sync.OnceFunc(func() { close(gate) })
	t.Cleanup(release)
	return started, release
}

func (k *Kernel) choose(t *testing.T, l *Launch) Code {
	t.Helper()
	full, _, err := k.Choose(l)
	if err != nil {
		t.Fatal(err)
	}
	return full
}

func (k *Kernel) symbolOf(key target.Variant) hw.Symbol { return k.find(&key).code.Load().symbol }

func TestALaunchStartsOnGeneralCodeAndTakesItsOwnWhenThatIsReady(t *testing.T) {
	withCores(t, 2)
	k := newKernel(t, fill)
	k.Expect()
	settle()
	_, release := k.holdLoads(t)
	l := k.launchOf(64)
	early := k.choose(t, l)
	if early.Symbol != k.symbolOf(target.Variant{}) || early.Selector.Select().Best != nil {
		t.Fatal("the launch did not get the general code")
	}
	release()
	settle()
	if own := k.symbolOf(l.Variant); early.Selector.Select().Best != own || k.choose(t, l).Symbol != own {
		t.Error("the launch's own code is not taken by the launch under way, or by the next")
	}
}

func TestOnlyTheFirstTwoKindsOfLaunchWait(t *testing.T) {
	withCores(t, 1)
	k := newKernel(t, `kernel void k(global int *out, int n) { out[get_global_id(0)] = 1000 / n + get_local_size(0); }`)
	k.Expect()
	if k.choose(t, k.launchOf(1)); k.loads() != 1 {
		t.Fatalf("%d loads for one launch on one core", k.loads())
	}
	k.choose(t, k.launchOf(2))
	settle()
	before := k.loads()
	_, release := k.holdLoads(t)
	for size := range uint32(8) {
		l := k.launchOf(1 + size)
		l.Items = 1 << 30
		for range stableLaunches {
			k.choose(t, l)
		}
	}
	release()
	if settle(); k.loads()-before != 6+8 {
		t.Errorf("%d variants were made, want one for each new size, and one for each size's argument", k.loads()-before)
	}
}

func TestKernelsAreCompiledSeveralAtOnce(t *testing.T) {
	const cores = 4
	withCores(t, cores)
	var started []chan struct{}
	for range cores - 1 {
		k := newKernel(t, fill)
		held, _ := k.holdLoads(t)
		started = append(started, held)
		k.Expect()
	}
	for _, held := range started {
		<-held
	}
}

func TestNothingIsCompiledAheadThatIsUnlikelyToBeUsed(t *testing.T) {
	withCores(t, 2)
	blocker := newKernel(t, fill)
	started, release := blocker.holdLoads(t)
	blocker.Expect()
	<-started

	launchedAtOnce, released := newKernel(t, fill), newKernel(t, fill)
	launchedAtOnce.Expect()
	launchedAtOnce.choose(t, launchedAtOnce.launchOf(64))
	released.Expect()
	released.Close()
	release()
	if settle(); launchedAtOnce.loads() != 1 || released.loads() != 0 {
		t.Errorf("%d loads for a kernel that was launched at once, and %d for a released one", launchedAtOnce.loads(), released.loads())
	}

	blocker = newKernel(t, fill)
	started, release = blocker.holdLoads(t)
	blocker.Expect()
	<-started
	library := newKernel(t, fill)
	for range 2 * maxUnlaunched {
		k := NewKernel(library.compiled, library.Options)
		defer k.Close()
		k.Expect()
	}
	release()
	if settle(); library.loads() != 0 {
		t.Errorf("%d kernels of a library were compiled", library.loads())
	}
}

func TestCodeThatArrivesAfterCloseIsUnloaded(t *testing.T) {
	withCores(t, 2)
	k := newKernel(t, fill)
	started, release := k.holdLoads(t)
	k.Expect()
	<-started
	k.Close()
	release()
	if settle(); k.fake().Counts().Live["program"] != 0 {
		t.Error("the code was left loaded")
	}
}

func TestARecordedLaunchWaitsForItsOwnCode(t *testing.T) {
	withCores(t, 2)
	k := newKernel(t, fill)
	k.Expect()
	settle()
	l := k.launchOf(64)
	if l.Recorded = true; k.choose(t, l).Symbol == k.symbolOf(target.Variant{}) {
		t.Error("it has the general code")
	}
}

func TestSpeculationWaitsForAnIdleCore(t *testing.T) {
	withCores(t, 2)
	k, asked := newKernel(t, fill), 0
	background.update(func() {
		background.hasIdleCore = func() bool {
			asked++
			return asked > 2 && k.loads() == 0
		}
	})
	k.Expect()
	if settle(); asked != 3 || k.loads() != 1 {
		t.Errorf("%d loads after %d looks for a core", k.loads(), asked)
	}
}

func TestAGPULoadsNothingInTheBackgroundOnceAKernelMayWaitForTheHost(t *testing.T) {
	withCores(t, 2)
	defer background.hostIsAwaited.Store(false)
	onGPU := func(source string) *Kernel {
		k := newKernel(t, source)
		info := *k.info
		info.Target, _ = target.ForFamily("sm_90")
		k.info = &info
		return k
	}
	waiter, other := onGPU("kernel void k(volatile global int *go) { while (!*go); }"), onGPU(fill)
	other.Expect()
	settle()
	l := waiter.launchOf(1)
	l.SharesMemory = true
	waiter.choose(t, l)
	if other.choose(t, other.launchOf(64)).Symbol == other.symbolOf(target.Variant{}) {
		t.Error("a variant was left to the background")
	}
}
