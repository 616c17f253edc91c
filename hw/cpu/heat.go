package cpu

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
	if r != nil && r.image.Variant.Tuning.Stream && !c.isLarge(t) {
		return left, runner.run(t, first, first+left)
	}
	if r != h.rival || h.groupTime == 0 || h.groupTime > float64(longestTurn) {
		h.rival, h.turns = r, 0
	}
	side, code, length := (h.turns+1)/2%2, c.fastest(t), firstRival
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
		c.earn(busy, t)
	case busy >= shortestTurn:
		if h.turns++; h.turns%2 == 0 {
			c.score(r, h.times[1]/h.times[0])
		}
	}
	return count, err
}
