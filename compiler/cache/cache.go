// Package cache keeps the results of builds on disk, a file for each key.
//
// Processes share a folder without locks: an entry appears by renaming, and
// carries a checksum. Whatever goes wrong is a miss, never a failed build.
package cache

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"gocl/internal/filesize"
	"gocl/internal/logging"
	"gocl/internal/settings"
)

// Cache is a folder of entries. The zero Cache holds nothing.
type Cache struct {
	Dir string
	// Limit is the number of bytes that the entries may take, give or take a sixteenth.
	Limit int64
}

// DefaultLimit applies without GOCL_CACHE_SIZE.
const DefaultLimit = 512 << 20

// FromSettings returns the cache that the environment asks for.
func FromSettings() Cache {
	dir := settings.Cache.Value()
	if dir == "off" || settings.Privileged() {
		return Cache{}
	}
	if dir == "" {
		base, err := os.UserCacheDir()
		if err != nil {
			return Cache{}
		}
		dir = filepath.Join(base, "gocl")
	}
	c := Cache{Dir: dir, Limit: DefaultLimit}
	size := settings.CacheSize.Value()
	if mebibytes, err := strconv.ParseUint(size, 10, 32); err == nil {
		c.Limit = int64(mebibytes) << 20
	} else if size != "" {
		logging.Logger().Error("the cache keeps its default size, as the setting is no number of MiB", settings.CacheSize.Name, size)
	}
	return c
}

// Key names an entry by everything that decides its contents.
type Key [sha256.Size]byte

// KeyOf returns the key for a list of parts.
func KeyOf(parts ...[]byte) Key {
	h := sha256.New()
	for _, part := range parts {
		h.Write(binary.LittleEndian.AppendUint64(nil, uint64(len(part))))
		h.Write(part)
	}
	return Key(h.Sum(nil))
}

func (k Key) String() string { return hex.EncodeToString(k[:]) }

// checksum covers the key too, so that an entry under another's name is refused.
func (k Key) checksum(data []byte) uint32 {
	return crc32.Update(crc32.ChecksumIEEE(k[:]), crc32.IEEETable, data)
}

// Get returns the entry for a key, if it is there and whole.
func (c Cache) Get(key Key) ([]byte, bool) {
	root, err := c.open()
	if err != nil {
		return nil, false
	}
	defer root.Close()
	name := key.String()
	data, err := root.ReadFile(name)
	end := len(data) - crc32.Size
	if err != nil || end < 0 || key.checksum(data[:end]) != binary.LittleEndian.Uint32(data[end:]) {
		return nil, false
	}
	_ = root.Chtimes(name, time.Time{}, time.Now()) // only decides what is dropped first
	return data[:end], true
}

// Has reports whether there is an entry for a key, which may yet prove damaged.
func (c Cache) Has(key Key) bool {
	root, err := c.open()
	if err != nil {
		return false
	}
	defer root.Close()
	_, err = root.Stat(key.String())
	return err == nil
}

// Put stores an entry if it can, and may append to data.
func (c Cache) Put(key Key, data []byte) {
	if c.Dir == "" {
		return
	}
	data = binary.LittleEndian.AppendUint32(data, key.checksum(data))
	if err := c.write(key.String(), data); err != nil {
		logging.Logger().Info("the build cache was not written", "error", err)
	}
}

func (c Cache) write(name string, data []byte) error {
	size := diskSize(int64(len(data)))
	if !filesize.Allowed(size) || size > c.Limit/2 {
		return errors.New("the entry is too large")
	}
	root, err := c.open()
	if errors.Is(err, os.ErrNotExist) {
		if err = os.MkdirAll(c.Dir, 0o700); err == nil {
			root, err = c.open()
		}
	}
	if err != nil {
		return err
	}
	defer root.Close()
	draft := name + draftSuffix + strconv.FormatUint(rand.Uint64(), 16)
	if err = root.WriteFile(draft, data, 0o600); err == nil {
		err = root.Rename(draft, name)
	}
	if err != nil {
		return errors.Join(err, root.Remove(draft))
	}
	// Drawing lots spaces the trims by bytes written, with no counter to share.
	if rand.Int64N(c.Limit/16+1) < size {
		return trim(root, c.Limit-c.Limit/16)
	}
	return nil
}

// open refuses a folder in which someone else could plant code.
func (c Cache) open() (*os.Root, error) {
	if c.Dir == "" {
		return nil, os.ErrNotExist
	}
	root, err := os.OpenRoot(c.Dir + "/.") // opening a pipe of that name would wait for a writer
	if err != nil {
		return nil, err
	}
	info, err := root.Stat(".")
	if err == nil && (info.Mode()&0o022 != 0 || !isOwn(info)) {
		err = fmt.Errorf("%s is not trusted, because other users can write to it", c.Dir)
	}
	if err != nil {
		return nil, errors.Join(err, root.Close())
	}
	return root, nil
}

func isOwn(info os.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == os.Geteuid()
}
