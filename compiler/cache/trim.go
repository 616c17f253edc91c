package cache

import (
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"

	"gocl/target"
)

// draftSuffix marks an entry that is being written, or whose writer was killed.
const draftSuffix = ".draft-"

// Usage returns the number of entries and the bytes that they take.
func (c Cache) Usage() (entries int, size int64, err error) {
	err = c.visit(func(root *os.Root) error {
		files, err := list(root)
		for _, file := range files {
			entries, size = entries+1, size+diskSize(file.Size())
		}
		return err
	})
	return entries, size, err
}

// Clear removes every entry, and nothing else that the folder holds.
func (c Cache) Clear() error {
	return c.visit(func(root *os.Root) error { return trim(root, 0) })
}

// visit skips a folder that does not exist yet.
func (c Cache) visit(use func(*os.Root) error) error {
	root, err := c.open()
	if errors.Is(err, os.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer root.Close()
	return use(root)
}

// trim keeps the most recently used entries that fit in a number of bytes.
func trim(root *os.Root, room int64) error {
	files, err := list(root)
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, file := range files {
		if room -= diskSize(file.Size()); room >= 0 {
			continue
		}
		if failure := root.Remove(file.Name()); err == nil && !errors.Is(failure, os.ErrNotExist) {
			err = failure
		}
	}
	return err
}

func list(root *os.Root) ([]fs.FileInfo, error) {
	found, err := fs.ReadDir(root.FS(), ".")
	var files []fs.FileInfo
	for _, file := range found {
		name, _, _ := strings.Cut(file.Name(), draftSuffix)
		if key, err := hex.DecodeString(name); err != nil || len(key) != len(Key{}) {
			continue
		}
		if info, err := file.Info(); err == nil { // or another process has just removed it
			files = append(files, info)
		}
	}
	return files, err
}

// diskSize counts whole blocks, since most entries are small.
func diskSize(size int64) int64 { return target.AlignUp(max(size, 1), 4096) }
