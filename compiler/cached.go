package compiler

import (
	"crypto/sha256"
	"os"

	"gocl/compiler/binary"
	"gocl/compiler/cache"
	"gocl/compiler/clc"
	"gocl/internal/settings"
	"gocl/internal/wire"
	"gocl/target"
)

// cachedProgram is a program's entry in the build cache. Its images come and go
// in entries of their own, keyed by the portable form, so that a new variant
// rewrites nothing.
type cachedProgram struct {
	// Files cannot be part of the key, since only a build finds out which they are.
	Files []clc.File
	Log   string
	Build binary.Build
}

// keyFor returns the key of what this compiler makes of some inputs.
func keyFor(t *target.Target, product string, inputs ...[]byte) cache.Key {
	context := [][]byte{[]byte(IdentityFor(t)), wire.Append(nil, t), []byte(product), []byte(settings.Inline.Value())}
	return cache.KeyOf(append(context, inputs...)...)
}

func (p *Program) save(store cache.Cache, key cache.Key, files []clc.File) {
	if store.Dir != "" {
		store.Put(key, wire.Append(nil, &cachedProgram{files, p.Log, p.build(false)}))
	}
}

// restoreCached returns nil on a miss.
func restoreCached(store cache.Cache, key cache.Key, kind Kind, t *target.Target) *Program {
	data, ok := store.Get(key)
	if !ok {
		return nil
	}
	entry, err := wire.Decode[cachedProgram](data)
	if err != nil {
		return nil
	}
	for _, file := range entry.Files {
		if !unchanged(file) {
			return nil
		}
	}
	p, err := restore(kind, entry.Build, t)
	if err != nil {
		return nil
	}
	p.Log = entry.Log
	return p
}

func unchanged(file clc.File) bool {
	if info, err := os.Stat(file.Path); err != nil || !info.Mode().IsRegular() {
		return !file.Found
	}
	data, err := os.ReadFile(file.Path)
	return file.Found && err == nil && sha256.Sum256(data) == file.Sum
}
