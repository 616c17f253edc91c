package compiler

import (
	"bufio"
	"crypto/rand"
	"fmt"
	"os"
	"reflect"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"gocl/compiler/gpu/amdgpu/comgr"
	"gocl/target"
)

// stamp is a digest of the compiler's sources. The Makefile sets it, so that the
// library and the tool take each other's native code.
var stamp string

// Identity tells this compiler from every other. Native code is used only by
// the compiler that made it, so that neither an old calling convention nor an
// old fault outlives an upgrade.
var Identity = sync.OnceValue(func() string {
	if stamp != "" {
		return stamp
	}
	if path, ok := mappedFile(uint64(reflect.ValueOf(survive).Pointer())); ok {
		var file syscall.Stat_t
		if syscall.Stat(path, &file) == nil {
			return fmt.Sprintf("file-%x-%x-%x", file.Ino, file.Size, file.Mtim.Nano())
		}
	}
	return rand.Text()
})

// IdentityFor is Identity, with that of any vendor's library that has a part in a target's native code.
func IdentityFor(t *target.Target) string {
	if t.ISA == target.AMDGPU {
		return Identity() + " " + comgr.Identity()
	}
	return Identity()
}

// mappedFile finds the program or library that holds an address.
func mappedFile(address uint64) (path string, ok bool) {
	maps, err := os.Open("/proc/self/maps")
	if err != nil {
		return "", false
	}
	defer maps.Close()
	for lines := bufio.NewScanner(maps); lines.Scan(); {
		span, rest, _ := strings.Cut(lines.Text(), " ")
		_, last, _ := strings.Cut(span, "-")
		if end, err := strconv.ParseUint(last, 16, 64); err == nil && address < end {
			_, path, ok = strings.Cut(rest, " /")
			return "/" + path, ok
		}
	}
	return "", false
}
