#!/bin/sh
# Usage: overlay.sh GOROOT FOLDER
#
# This writes FOLDER/overlay.json, for go build -overlay, with two changes to Go's
# runtime. Go refuses to overlay a toolchain that it downloaded itself, so the
# build must reach GOROOT through FOLDER/goroot.
set -eu
table=src/runtime/sigtab_linux_generic.go
calls=src/runtime/cgocall.go
mkdir -p "$2"
ln -sfn "$1" "$2/goroot"

# Go unblocks SIGCHLD and SIGPROF on its threads, which then take them from a
# host that uses sigwait or signalfd.
sed -E '/"SIG(CHLD|PROF):/s/ \+ _SigUnblock//' "$1/$table" >"$2/sigtab.go.txt"
if [ "$(diff "$1/$table" "$2/sigtab.go.txt" | grep -c '^>')" != 2 ]; then
	echo "$0: this version of Go has another signal table" >&2
	exit 1
fi

# Every call from C takes one lock, for which the host's threads contend, to learn
# that Go has started. A select sees that without it. Other versions may need no change.
sed -E 's/^(\t+)(<-main_init_done)$/\1select { case \2: default: \2 }/' "$1/$calls" >"$2/cgocall.go.txt"

printf '{"Replace": {"%s": "%s", "%s": "%s"}}\n' \
	"$2/goroot/$table" "$2/sigtab.go.txt" "$2/goroot/$calls" "$2/cgocall.go.txt" >"$2/overlay.json"
