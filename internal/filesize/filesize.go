// Package filesize keeps gocl's files within the process's limit, since a write
// past it raises SIGXFSZ, which ends the host.
package filesize

import "syscall"

// Allowed reports whether a file may grow to a size.
func Allowed(bytes int64) bool {
	var limit syscall.Rlimit
	return syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit) == nil && uint64(bytes) <= limit.Cur
}
