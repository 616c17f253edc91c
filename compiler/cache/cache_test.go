package cache

import (
	"bytes"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"testing"
	"time"
)

func newCache(t *testing.T) Cache {
	return Cache{Dir: filepath.Join(t.TempDir(), "new", "gocl"), Limit: DefaultLimit}
}

func key(n int) Key { return KeyOf([]byte{byte(n), byte(n >> 8)}) }

func (c Cache) path(n int) string { return filepath.Join(c.Dir, key(n).String()) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestEntriesArePrivate(t *testing.T) {
	c := newCache(t)
	c.Put(key(1), []byte("code"))
	if data, ok := c.Get(key(1)); !ok || string(data) != "code" {
		t.Fatalf("got %q, %v", data, ok)
	}
	for _, path := range []string{c.Dir, c.path(1)} {
		if info, err := os.Stat(path); err != nil || info.Mode()&0o077 != 0 {
			t.Errorf("%s: %v, %v", path, info.Mode(), err)
		}
	}
}

func TestPartsDoNotRunTogether(t *testing.T) {
	if KeyOf([]byte("ab"), []byte("c")) == KeyOf([]byte("a"), []byte("bc")) {
		t.Error("two lists have one key")
	}
}

func TestDamageIsAMiss(t *testing.T) {
	c := newCache(t)
	c.Put(key(1), []byte("code"))
	whole, err := os.ReadFile(c.path(1))
	must(t, err)
	for _, damaged := range [][]byte{nil, whole[:5], append([]byte("m"), whole[1:]...)} {
		must(t, os.WriteFile(c.path(1), damaged, 0o600))
		if _, ok := c.Get(key(1)); ok {
			t.Errorf("%q was a hit", damaged)
		}
	}
	must(t, os.WriteFile(c.path(2), whole, 0o600))
	if _, ok := c.Get(key(2)); ok {
		t.Error("an entry under another name was a hit")
	}
}

func TestSharedFolderIsNotTrusted(t *testing.T) {
	c := newCache(t)
	c.Put(key(1), []byte("code"))
	must(t, os.Chmod(c.Dir, 0o777))
	c.Put(key(2), []byte("code"))
	_, hit := c.Get(key(1))
	if _, err := os.Stat(c.path(2)); hit || err == nil {
		t.Errorf("read: %v; written: %v", hit, err == nil)
	}
}

func TestUnusableFolderIsAMiss(t *testing.T) {
	pipe := filepath.Join(t.TempDir(), "pipe")
	must(t, syscall.Mkfifo(pipe, 0o600))
	for _, c := range []Cache{{}, {Dir: os.DevNull + "/gocl", Limit: DefaultLimit}, {Dir: pipe, Limit: DefaultLimit}} {
		c.Put(key(1), []byte("code"))
		if _, ok := c.Get(key(1)); ok {
			t.Errorf("a hit in %q", c.Dir)
		}
	}
}

func TestSizeIsBoundedAndUsedEntriesStay(t *testing.T) {
	c := newCache(t)
	c.Limit = 15 * 4096
	for n := range 60 {
		c.Put(key(n), []byte("code"))
		must(t, os.Chtimes(c.path(n), time.Time{}, time.Unix(int64(n+1), 0)))
		if _, ok := c.Get(key(0)); !ok {
			t.Fatalf("the entry in use was dropped after %d others", n)
		}
	}
	if entries, size, err := c.Usage(); err != nil || size > c.Limit || entries < 8 {
		t.Errorf("%d entries take %d bytes: %v", entries, size, err)
	}
}

func TestClearTakesDraftsAndLeavesStrangers(t *testing.T) {
	c := newCache(t)
	c.Put(key(1), []byte("code"))
	must(t, os.WriteFile(c.path(2)+draftSuffix+"1", nil, 0o600))
	must(t, os.WriteFile(filepath.Join(c.Dir, "beef"), nil, 0o600))
	must(t, c.Clear())
	if left, err := os.ReadDir(c.Dir); err != nil || len(left) != 1 || left[0].Name() != "beef" {
		t.Errorf("left: %v, %v", left, err)
	}
}

func TestReadersSeeWholeEntries(t *testing.T) {
	c := newCache(t)
	var group sync.WaitGroup
	for writer := range 4 {
		group.Go(func() {
			for range 20 {
				c.Put(key(1), bytes.Repeat([]byte{byte(writer)}, 9000))
				if data, ok := c.Get(key(1)); !ok || bytes.Count(data, data[:1]) != 9000 {
					t.Error("a reader saw no whole entry")
				}
			}
		})
	}
	group.Wait()
}

func TestSettings(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", "/base")
	t.Setenv("GOCL_CACHE_SIZE", "3")
	for setting, want := range map[string]Cache{"": {"/base/gocl", 3 << 20}, "/own": {"/own", 3 << 20}, "off": {}} {
		t.Setenv("GOCL_CACHE", setting)
		if got := FromSettings(); got != want {
			t.Errorf("GOCL_CACHE=%s gives %+v", setting, got)
		}
	}
}
