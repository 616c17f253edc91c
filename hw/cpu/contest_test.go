package cpu

import (
	"testing"

	"gocl/target"
)

func TestAContestKeepsOnlyAClearWinner(t *testing.T) {
	image := func(code byte, rivals ...target.Tuning) *target.Image {
		const ret = 0xc3
		return &target.Image{Kernel: &target.Kernel{Name: "k"}, Code: []byte{ret, code}, Hints: target.Hints{Tunings: rivals}}
	}
	first := image(0, target.Tuning{Width: 8})
	k := must(load(first))
	k.contest = newContest(k, first)
	defer k.Close()
	c, kept := k.contest, make(chan *target.Image, 8)
	c.keep = func(winner *target.Image) { kept <- winner }

	// race returns the number of pairs after which the rival is settled, and whether it leads.
	race := func(image *target.Image, ratios ...float64) (pairs int, won bool) {
		if err := c.admit(image); err != nil {
			t.Fatal(err)
		}
		r := c.rival.Load()
		for ; c.rival.Load() != nil; pairs++ {
			c.score(r, ratios[pairs%len(ratios)])
		}
		return pairs, r != nil && c.leader.Load() == r.kernel
	}
	for name, test := range map[string]struct {
		image  *target.Image
		ratios []float64
		pairs  int
	}{
		"the same code":       {image(0), []float64{0.1}, 0},
		"much slower":         {image(1), []float64{2}, shortRace},
		"hopeless":            {image(5), []float64{9}, 2},
		"barely faster":       {image(2), []float64{0.99}, fullRace},
		"lucky now and again": {image(3), []float64{1, 1, 0.01}, fullRace},
	} {
		if pairs, won := race(test.image, test.ratios...); won || pairs != test.pairs {
			t.Errorf("%s: won is %v after %d pairs, want false after %d", name, won, pairs, test.pairs)
		}
	}
	greedy := image(7)
	greedy.LocalBytes = target.LocalAlign
	if pairs, _ := race(greedy, 0.1); pairs != 0 {
		t.Error("a rival was tried that needs more local memory than a launch may have left")
	}
	unrolled := target.Tuning{Width: 8, Unroll: true}
	if _, won := race(image(4, target.Tuning{Width: 8}, unrolled), 0.8, 0.8, 50); !won {
		t.Error("a faster rival lost for being interrupted now and again")
	}
	if winner := <-kept; winner != c.best {
		t.Errorf("%v was kept in place of the winner", winner)
	}
	c.tried = append(c.tried, target.Tuning{Width: 8})
	large, small := &task{groupItems: 256, end: 1 << 22, overflows: true}, &task{groupItems: 256, end: 1 << 10, overflows: true}
	cached := &task{groupItems: 256, end: 1 << 22}
	if next, _ := c.nextTuning(large); next != unrolled {
		t.Errorf("the next tuning is %v, want the winner's untried rival %v", next, unrolled)
	}

	c.best.Hints.CanStream = true
	if next, _ := c.nextTuning(cached); next.Stream {
		t.Error("streaming is tried on buffers that fit the caches")
	}
	streaming := image(6)
	streaming.Variant.Tuning, _ = c.nextTuning(large)
	race(streaming, 0.5)
	if streamer := c.streamer.Load(); streamer == nil || c.fastest(large) != streamer || c.fastest(small) == streamer || c.fastest(cached) == streamer {
		t.Error("streaming does not serve just the launches as large as the one that it won")
	}
}
