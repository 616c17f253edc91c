package jit

import (
	"time"

	"gocl/hw"
	"gocl/target"
)

// A kernel is specialised at once for its first few variants. For more, or where
// general code is at hand anyway, or compiling is slow, a variant must first prove
// hot, so that neither a sweep over sizes nor a huge kernel compiles for ever.
const (
	eagerVariants = 4
	eagerEffort   = 25 * time.Millisecond
	maxVariants   = 32
	maxUsages     = 1024
)

// Launch describes a launch whose groups have been chosen.
type Launch struct {
	// Variant is what it promises.
	Variant target.Variant
	Items   uint64
	// Uniform says that it has no smaller groups at its ends.
	Uniform bool
	// Arguments is its argument block. LocalBytes and BufferBytes are the sizes of
	// the local memory, and of the buffers and allocations, that those name.
	Arguments   []byte
	LocalBytes  int
	BufferBytes uint64
}

// Code is what a driver is to run: see hw.Launch.
type Code struct {
	Symbol   hw.Symbol
	Selector hw.Selector
}

// Choose returns the code for a launch's full groups and, if it has any, for its smaller ones.
func (k *Kernel) Choose(l *Launch) (full, partial Code, err error) {
	room := k.info.Target.MaxLocalBytes - l.LocalBytes
	v := k.find(&l.Variant)
	switch {
	case v != nil && v.fits(room):
	case v != nil || k.deserves(l):
		v, err = k.loadAny(room, l.Variant, general(l))
	default:
		v, err = k.loadAny(room, general(l), l.Variant)
	}
	if err != nil {
		return full, partial, err
	}
	full = k.withArguments(v, l, room).codeFor(l)
	if !l.Uniform {
		if v, err = k.loadAny(room, general(l)); err == nil {
			partial = v.codeFor(l)
		}
	}
	return full, partial, err
}

// general serves any launch whose ids are as wide as l's, and whose images are of its kind.
func general(l *Launch) target.Variant {
	return target.Variant{WideIDs: l.Variant.WideIDs, Textures: l.Variant.Textures}
}

func (v *variant) codeFor(l *Launch) Code { return Code{v.code.Load().symbol, v.tuner.selectorFor(l)} }

// deserves counts a launch whose own variant has not been compiled, and reports whether it now should be.
func (k *Kernel) deserves(l *Launch) bool {
	count, needsGeneral := len(*k.variants.Load()), k.FromBinary || !l.Uniform && l.Items < largeLaunch
	if count >= maxVariants {
		return false
	}
	if count < eagerVariants && !needsGeneral && time.Duration(k.effort.Load()) < eagerEffort {
		return true
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	u := k.hotness[l.Variant]
	if u == nil {
		if k.compiled.HasImage(k.tuned(l.Variant)) { // it was hot in an earlier run
			return true
		}
		if k.hotness == nil || len(k.hotness) == maxUsages {
			k.hotness = map[target.Variant]*usage{}
		}
		u = &usage{since: time.Now()}
		k.hotness[l.Variant] = u
	}
	k.count(u, l)
	return k.isHot(u)
}
