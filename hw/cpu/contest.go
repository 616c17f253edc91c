package cpu

import (
	"crypto/sha256"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"gocl/internal/contain"
	"gocl/internal/logging"
	"gocl/target"
)

// No estimate says reliably which gang width a kernel runs fastest with on this
// processor and this data, so a hot kernel is measured. Groups are independent,
// and every tuning gives the same results, so a rival simply takes over some
// groups of a real launch. Each of its turns is timed against one that the
// leader has on the neighbouring groups, which cancels most of what else varies.
const (
	// A rival is compiled after firstRival of running, and each further one after
	// runsPerCompile times as much running as the last took to compile. Compiling
	// takes a core from the kernel, so each loss doubles the wait, up to maxLosses times.
	firstRival     = 4 * time.Millisecond
	runsPerCompile = 3
	maxLosses      = 3
	// bytesPerMicrosecond guesses the compiler's speed before the first.
	bytesPerMicrosecond = 4

	// minStreamItems is the smallest launch that may fill the caches.
	minStreamItems = 1 << 17

	// A turn aims at turnTime, and counts if it is within the other two.
	turnTime     = 100 * time.Microsecond
	shortestTurn = 5 * time.Microsecond
	longestTurn  = 20 * time.Millisecond

	// A rival wins if the median of its time over the leader's is below
	// winningRatio after fullRace pairs. A margin of clearRatio, either way,
	// settles it after shortRace, and a hopeless rival is out after two.
	fullRace, shortRace                     = 21, 7
	winningRatio, clearRatio, hopelessRatio = 0.96, 1.25, 3
)

// A contest finds the fastest tuning of a kernel.
type contest struct {
	leader atomic.Pointer[kernel]
	// streamer, if set, is faster still for launches of streamItems or more.
	streamer    atomic.Pointer[kernel]
	streamItems atomic.Uint64
	// rival is nil while none is ready; open is false once none is left.
	rival atomic.Pointer[rival]
	open  atomic.Bool
	// credit is the running time, in nanoseconds, that has not been spent on compiling.
	credit atomic.Int64

	mu      sync.Mutex
	compile func(target.Tuning) (*target.Image, error)
	keep    func(*target.Image)
	best    *target.Image
	tried   []target.Tuning
	codes   [][sha256.Size]byte
	// loaded stays mapped until the end, since a thread may still be running any of it.
	loaded            []*kernel
	compiling, closed bool
	// losses counts the rivals since the last winner.
	losses int
}

type rival struct {
	*kernel
	image  *target.Image
	ratios []float64
}

func newContest(k *kernel, image *target.Image) *contest {
	c := &contest{best: image, tried: []target.Tuning{image.Variant.Tuning}}
	c.leader.Store(k)
	c.credit.Store(-int64(max(firstRival, runsPerCompile*time.Duration(len(image.Code)/bytesPerMicrosecond)*time.Microsecond)))
	c.codes = append(c.codes, sha256.Sum256(image.Code))
	return c
}

// Tune implements hw.Tuner.
func (k *kernel) Tune(compile func(target.Tuning) (*target.Image, error), keep func(*target.Image)) {
	if c := k.contest; c != nil {
		c.compile, c.keep = compile, keep
		c.open.Store(true)
	}
}

// Best implements hw.Tuner.
func (k *kernel) Best() target.Tuning {
	if k.contest == nil {
		return target.Tuning{}
	}
	k.contest.mu.Lock()
	defer k.contest.mu.Unlock()
	best := k.contest.best.Variant.Tuning
	best.Stream = false // which must be earned for each size
	return best
}

func (c *contest) isLarge(t *task) bool {
	return t.overflows && t.items() >= float64(c.streamItems.Load())
}

// fastest returns the code to run a task with.
func (c *contest) fastest(t *task) *kernel {
	if k := c.streamer.Load(); k != nil && c.isLarge(t) {
		return k
	}
	return c.leader.Load()
}

func (c *contest) close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.closed = true
	for _, k := range c.loaded {
		k.code.unmap()
	}
}

// earn adds running time, and calls for the next rival when that has paid for it.
func (c *contest) earn(busy time.Duration, t *task) {
	if c.credit.Add(int64(busy)) < 0 || !c.mu.TryLock() {
		return
	}
	defer c.mu.Unlock()
	if c.compiling || c.rival.Load() != nil {
		return
	}
	tuning, found := c.nextTuning(t)
	if !found {
		c.open.Store(false)
		return
	}
	c.tried, c.compiling = append(c.tried, tuning), true
	contain.Go(func() { c.prepare(tuning) })
}

// nextTuning proposes a change to the best tuning so far. Streaming comes first,
// because it gains most where it gains at all, and stays on once it has won. It is
// not tried on data that fits the caches: it may win there, at the next kernel's cost.
func (c *contest) nextTuning(t *task) (tuning target.Tuning, found bool) {
	best, items := c.best.Variant.Tuning, t.items()
	if !best.Stream && c.best.Hints.CanStream && t.overflows && items >= minStreamItems {
		tuning = best
		if tuning.Stream = true; !slices.Contains(c.tried, tuning) {
			c.streamItems.Store(uint64(items / 2))
			return tuning, true
		}
	}
	for _, tuning = range c.best.Hints.Tunings {
		if tuning.Stream = best.Stream; !slices.Contains(c.tried, tuning) {
			return tuning, true
		}
	}
	return tuning, false
}

func (c *contest) prepare(tuning target.Tuning) {
	runtime.LockOSThread() // so that the thread's clock times only this
	start := threadTime()
	image, err := c.compile(tuning)
	cost := threadTime() - start
	runtime.UnlockOSThread()

	c.mu.Lock()
	defer c.mu.Unlock()
	c.compiling = false
	c.credit.Store(-int64(runsPerCompile*cost) << min(c.losses, maxLosses))
	if err == nil && !c.closed {
		err = c.admit(image)
	}
	if err != nil {
		logging.Logger().Error("a kernel could not be tuned", "error", err)
	}
}

func threadTime() time.Duration {
	var t unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &t) // a clock that Linux always has
	return time.Duration(t.Nano())
}

// admit loads a rival, unless its code has been tried, or it might not fit where the leader does.
func (c *contest) admit(image *target.Image) error {
	sum := sha256.Sum256(image.Code)
	const smallStack = 64 << 20
	if slices.Contains(c.codes, sum) || image.LocalBytes > c.best.LocalBytes || image.StackBytes > max(c.best.StackBytes, smallStack) {
		return nil
	}
	k, err := load(image)
	if err == nil {
		c.codes, c.loaded = append(c.codes, sum), append(c.loaded, k)
		c.rival.Store(&rival{kernel: k, image: image})
	}
	return err
}

// score records a rival's time over the leader's.
func (c *contest) score(r *rival, ratio float64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.rival.Load() != r {
		return
	}
	r.ratios = append(r.ratios, ratio)
	slices.Sort(r.ratios)
	median := r.ratios[len(r.ratios)/2]
	pairs, margin := len(r.ratios), max(median, 1/median)
	if pairs < fullRace && (pairs < shortRace || margin < clearRatio) && (pairs < 2 || r.ratios[0] < hopelessRatio) {
		return
	}
	logging.Logger().Debug("tuning", "kernel", r.name, "rival", r.image.Variant.Tuning, "time", median)
	if c.losses++; median < winningRatio {
		c.losses = 0
		if c.best = r.image; c.best.Variant.Tuning.Stream {
			c.streamer.Store(r.kernel)
		} else {
			c.leader.Store(r.kernel)
			contain.Go(func() { c.keep(r.image) })
		}
	}
	c.rival.Store(nil)
}
