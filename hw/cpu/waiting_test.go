package cpu

import (
	"testing"

	"gocl/hw"
)

// loadWaiting loads a kernel that waits, and that has so far seemed to take no time.
func (r *rig) loadWaiting(name string) hw.Symbol {
	k := r.load(name, 0).(*kernel)
	k.waits = true
	k.observe(1e9, 1)
	return k
}

func TestGroupsThatWaitForEachOtherGetACoreEach(t *testing.T) {
	const cores = 3
	r := newRig(t, cores)
	if err := r.run(r.loadWaiting("meet"), cores, cores); err != nil || r.words[0] != cores {
		t.Errorf("%d groups met: %v", r.words[0], err)
	}
}

func TestAGroupMayWaitForAnEarlierOne(t *testing.T) {
	const groups = 40
	r := newRig(t, 2)
	r.q.Launch(r.grid(r.loadWaiting("relay"), [3]uint32{groups, 1, 1}, 0))
	if poll(must(r.q.Record(false))); r.words[0] != groups {
		t.Errorf("%d groups ran", r.words[0])
	}
}

func TestTheSubmitterIsNotHeldBackBehindAKernelThatWaitsForIt(t *testing.T) {
	r := newRig(t, 2)
	r.q.Launch(r.grid(r.loadWaiting("gate"), [3]uint32{1, 1, 1}, 0))
	for range maxPending + 1 {
		r.q.Fill(r.out+8, []byte{1}, 4)
	}
	r.words[0] = 1
	if err := r.q.Finish(); err != nil || r.words[1] != 1 {
		t.Errorf("the kernel ran %d times: %v", r.words[1], err)
	}
}
