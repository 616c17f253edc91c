package compiler

import (
	"gocl/compiler/cache"
	"gocl/target"
)

// Rival returns code that is only being tried, and so is neither kept nor cached.
func (k *Kernel) Rival(v target.Variant) (image *target.Image, err error) {
	defer survive(&err)
	if image, err = k.generate(v); err != nil {
		return nil, err
	}
	return k.adopt(image), nil
}

// KeepWinner caches a rival that proved fastest, so that the next run starts with it.
func (k *Kernel) KeepWinner(winner *target.Image) { writeImage(k.winnerKey(winner.Variant), *winner) }

// Winner returns what KeepWinner was given for a variant, whatever its tuning, or nil.
func (k *Kernel) Winner(v target.Variant) *target.Image { return k.readImage(k.winnerKey(v)) }

func (k *Kernel) winnerKey(v target.Variant) cache.Key {
	v.Tuning = target.Tuning{}
	return k.keyOf("winner", v)
}
