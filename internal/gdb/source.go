package gdb

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"

	"gocl/internal/filesize"
	"gocl/internal/logging"
	"gocl/internal/settings"
	"gocl/target"
)

// sourcePaths returns at least one path. A debugger can list only files, and most sources have been none,
// so under one their texts are saved in the user's cache folder.
func sourcePaths(s *target.Source) []string {
	paths := []string{"program"}
	for i, name := range s.Files {
		if paths = append(paths[:i], name); i < len(s.Texts) && s.Texts[i] != "" && isTraced() {
			if path, err := save(name, []byte(s.Texts[i])); err == nil {
				paths[i] = path
			} else {
				logging.Logger().Error("cannot save a source for the debugger", "error", err)
			}
		}
	}
	return paths
}

func isTraced() bool {
	status, err := os.ReadFile("/proc/self/status")
	return err == nil && !bytes.Contains(status, []byte("TracerPid:\t0\n")) && !settings.Privileged()
}

func save(name string, text []byte) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil || !filesize.Allowed(int64(len(text))) {
		return name, err
	}
	sum := sha256.Sum256(text)
	path := filepath.Join(cache, "gocl-sources", fmt.Sprintf("%x", sum[:6]), filepath.Base(name))
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	return path, os.WriteFile(path, text, 0o600)
}
