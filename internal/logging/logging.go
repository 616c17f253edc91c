// Package logging holds the logger that GOCL_LOG controls.
package logging

import (
	"log/slog"
	"sync"
	"syscall"

	"gocl/internal/settings"
)

// Logger returns the process's logger, which is silent unless asked.
var Logger = sync.OnceValue(func() *slog.Logger {
	var level slog.Level
	if level.UnmarshalText([]byte(settings.Log.Value())) != nil {
		return slog.New(slog.DiscardHandler)
	}
	return slog.New(slog.NewTextHandler(Stderr, &slog.HandlerOptions{Level: level})).With("from", "gocl")
})

// Descriptor writes to a file descriptor directly, because os.Stdout and
// os.Stderr kill the host process when their pipe is broken.
type Descriptor int

// The host's output streams.
const (
	Stdout Descriptor = 1
	Stderr Descriptor = 2
)

func (d Descriptor) Write(p []byte) (int, error) {
	done := 0
	for done < len(p) {
		n, err := syscall.Write(int(d), p[done:])
		if err != nil && err != syscall.EINTR {
			return done, err
		}
		done += max(n, 0)
	}
	return done, nil
}

// Failure logs an error, if there is one, that no call can return.
func Failure(what string, err error) {
	if err != nil {
		Logger().Error(what+" failed", "reason", err)
	}
}
