package jit

import (
	"sync"
	"sync/atomic"
	"time"

	"gocl/hw"
	"gocl/hw/cpu"
	"gocl/internal/contain"
	"gocl/internal/exitguard"
	"gocl/target"
)

// Code is compiled in the background for two reasons. Needed code has been paid for by
// launches, and starts at once. Speculative code may never be launched, so it only takes
// cores that are idle.
const (
	// grace lets an application launch the kernel that it has just created, which then
	// gets its own variant and needs no other.
	grace = 2 * time.Millisecond
	// busyPoll is how often speculative jobs look for an idle core.
	busyPoll = 10 * time.Millisecond
	// With more than maxUnlaunched kernels, an application has created a library, of which it uses little.
	maxUnlaunched = 96
	// maxSpeculativeEffort bounds the code that a GPU's driver is given in speculation, since an exit waits for that.
	maxSpeculativeEffort = 250 * time.Millisecond
	// coresPerJob is the share of a busy CPU device that compiling may take.
	coresPerJob = 16
)

type job struct {
	kernel *Kernel
	run    func()
	// due is when a speculative job may start.
	due time.Time
}

// scheduler runs the jobs of the whole process, each kind in order.
type scheduler struct {
	cores func() int
	// unlaunched counts the kernels that are expected, and have been neither launched nor closed.
	unlaunched atomic.Int32

	mu                  sync.Mutex
	needed, speculative []job
	running             int
	polling             bool
}

var background = &scheduler{cores: sync.OnceValue(cpu.Cores)}

func (s *scheduler) add(list *[]job, k *Kernel, run func()) {
	if !isCPU(k.info) {
		exitguard.WatchThread()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	*list = append(*list, job{k, run, time.Now().Add(grace)})
	s.dispatch()
}

func (s *scheduler) need(k *Kernel, run func())      { s.add(&s.needed, k, run) }
func (s *scheduler) speculate(k *Kernel, run func()) { s.add(&s.speculative, k, run) }

func (j *job) competes() bool {
	d, ok := j.kernel.Driver.(hw.CoreSharer)
	return ok && d.Busy()
}

// dispatch starts the jobs that there are cores for. Speculation leaves one to the application.
func (s *scheduler) dispatch() {
	for len(s.needed) > 0 && s.running < s.cores() && (s.running <= s.cores()/coresPerJob || !s.needed[0].competes()) {
		s.start(&s.needed)
	}
	for len(s.speculative) > 0 && s.running < s.cores()-1 && !s.polling {
		if wait := time.Until(s.speculative[0].due); wait > 0 {
			s.poll(wait)
		} else if s.speculative[0].competes() {
			s.poll(busyPoll)
		} else {
			s.start(&s.speculative)
		}
	}
}

func (s *scheduler) poll(delay time.Duration) {
	s.polling = true
	contain.After(delay, func() { s.update(func() { s.polling = false }) })
}

func (s *scheduler) update(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	s.dispatch()
}

func (s *scheduler) start(list *[]job) {
	j := (*list)[0]
	(*list)[0], *list = job{}, (*list)[1:]
	s.running++
	contain.Go(func() {
		defer s.update(func() { s.running-- })
		if !j.kernel.closed.Load() {
			j.run()
		}
	})
}

// The stages of a kernel.
const (
	built = iota
	expected
	launched
)

// Expect says that the kernel may well be launched, so that idle cores should make its general code.
func (k *Kernel) Expect() {
	if !k.speculates() || !k.stage.CompareAndSwap(built, expected) {
		return
	}
	background.unlaunched.Add(1)
	background.speculate(k, func() {
		if k.stage.Load() != expected || background.unlaunched.Load() > maxUnlaunched {
			return
		}
		if key := (target.Variant{Textures: k.compiled.TakesTextures()}); !k.isAtHand(key) {
			k.loadSpeculatively(key)
		}
	})
}

func (k *Kernel) speculates() bool { return k.mode == noStalls && background.cores() > 1 }

// endExpectation reports whether the kernel had not been launched before.
func (k *Kernel) endExpectation() bool {
	if k.stage.Load() == launched {
		return false
	}
	before := k.stage.Swap(launched)
	if before == expected {
		background.unlaunched.Add(-1)
	}
	return before != launched
}

// isAtHand reports whether a variant would load in no time. A GPU's driver may still have to compile it.
func (k *Kernel) isAtHand(key target.Variant) bool {
	return isCPU(k.info) && k.compiled.HasImage(k.tuned(key))
}

func (k *Kernel) loadSpeculatively(key target.Variant) {
	if !isCPU(k.info) {
		if image, err := k.compiled.Image(key); err != nil || compileTime(image) > maxSpeculativeEffort {
			return
		}
	}
	if v := k.variant(key); !v.deferred.Swap(true) {
		_ = v.load() // Report has been told, and a launch that needs the variant will be
	}
}

// request has a variant loaded in the background.
func (k *Kernel) request(v *variant) {
	if !v.deferred.Swap(true) {
		background.need(k, func() { _ = v.load() }) // as in loadSpeculatively
	}
}
