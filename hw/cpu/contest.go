package cpu

import (
	"crypto/sha256"
	"slices"
	"sync"
	"sync/atomic"
	"time"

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
	// runsPerCompile times as much running as the last took to compile.
	firstRival     = 4 * time.Millisecond
	runsPerCompile = 2
	// bytesPerMicrosecond guesses the compiler's speed before the first.
	bytesPerMicrosecond = 4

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
	// rival is nil while none is ready; open is false once none is left.
	rival atomic.Pointer[rival]
	open  atomic.Bool
	// credit is the running time, in nanoseconds, that has not been spent on compiling.
	credit atomic.Int64

	mu      sync.Mutex
	compile func(target.Tuning) (*target.Image, error)
	best    target.Tuning
	// tunings lists all that were proposed; those from next on are untried.
	tunings []target.Tuning
	next    int
	codes   [][sha256.Size]byte
	// loaded stays mapped until the end, since a thread may still be running any of it.
	loaded            []*kernel
	compiling, closed bool
}

type rival struct {
	*kernel
	image  *target.Image
	ratios []float64
}

func newContest(k *kernel, image *target.Image) *contest {
	c := &contest{best: image.Variant.Tuning, tunings: slices.Clone(image.Rivals)}
	c.leader.Store(k)
	c.credit.Store(-int64(max(firstRival, runsPerCompile*time.Duration(len(image.Code)/bytesPerMicrosecond)*time.Microsecond)))
	c.codes = append(c.codes, sha256.Sum256(image.Code))
	return c
}

// Tune implements hw.Tuner.
func (k *kernel) Tune(compile func(target.Tuning) (*target.Image, error)) {
	if c := k.contest; c != nil {
		c.compile = compile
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
	return k.contest.best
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
func (c *contest) earn(busy time.Duration) {
	if c.credit.Add(int64(busy)) < 0 || !c.mu.TryLock() {
		return
	}
	defer c.mu.Unlock()
	switch {
	case c.compiling || c.rival.Load() != nil:
	case c.next == len(c.tunings):
		c.open.Store(false)
	default:
		c.compiling = true
		go c.prepare(c.tunings[c.next])
		c.next++
	}
}

func (c *contest) prepare(tuning target.Tuning) {
	start := now()
	image, err := c.compile(tuning)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.compiling = false
	c.credit.Store(-int64(runsPerCompile * (now() - start)))
	if err == nil && !c.closed {
		err = c.admit(image)
	}
	if err != nil {
		logging.Logger().Error("a kernel could not be tuned", "error", err)
	}
}

// admit loads a rival, unless its code has been tried.
func (c *contest) admit(image *target.Image) error {
	sum := sha256.Sum256(image.Code)
	if slices.Contains(c.codes, sum) {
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
	if median < winningRatio {
		c.leader.Store(r.kernel)
		c.best = r.image.Variant.Tuning
		for _, tuning := range r.image.Rivals {
			if !slices.Contains(c.tunings, tuning) {
				c.tunings = append(c.tunings, tuning)
			}
		}
	}
	c.rival.Store(nil)
}

// A heat is one thread's part in a contest. It goes on from launch to launch
// of a kernel, since each may have only one group for the thread.
type heat struct {
	contest *contest
	// groupTime is the leader's latest, or zero before its first turn.
	groupTime float64
	// turns counts those timed against rival. They go leader, rival, rival, leader,
	// so that a trend in the groups favours neither.
	rival *rival
	turns int
	// times are the nanoseconds for a group in the current pair: the leader's and the rival's.
	times [2]float64
}

// race is run, with turns for a rival while there is one.
func (r *runner) race(t *task, first, end uint64) error {
	c := t.kernel.contest
	for first < end {
		if c == nil || !c.open.Load() {
			return r.run(t, first, end)
		}
		if r.heat.contest != c {
			r.heat = heat{contest: c}
		}
		count, err := r.heat.turn(r, t, first, end-first)
		if err != nil {
			return err
		}
		first += count
	}
	return nil
}

// turn runs some of the groups that are left, and returns how many.
func (h *heat) turn(runner *runner, t *task, first, left uint64) (count uint64, err error) {
	c := h.contest
	r := c.rival.Load()
	if r != h.rival || h.groupTime == 0 || h.groupTime > float64(longestTurn) {
		h.rival, h.turns = r, 0
	}
	side, code, length := (h.turns+1)/2%2, c.leader.Load(), firstRival
	if side == 1 {
		code = r.kernel
	}
	if r != nil {
		length = turnTime
	}
	if count = max(left/8, 1); h.groupTime != 0 {
		count = min(uint64(float64(length)/h.groupTime)+1, left)
	}
	start := now()
	err = runner.runCode(code, t, first, first+count)
	busy := now() - start
	if h.times[side] = float64(busy+1) / float64(count); side == 0 {
		h.groupTime = h.times[0]
	}
	switch {
	case r == nil:
		c.earn(busy)
	case busy >= shortestTurn:
		if h.turns++; h.turns%2 == 0 {
			c.score(r, h.times[1]/h.times[0])
		}
	}
	return count, err
}
