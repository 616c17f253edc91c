#!/bin/sh
# Usage: overlay.sh GOROOT FOLDER
#
# Go unblocks SIGCHLD and SIGPROF on its threads, which then take them from a
# host that uses sigwait or signalfd. This writes FOLDER/overlay.json, for
# go build -overlay, which stops that. Go refuses to overlay a toolchain that it
# downloaded itself, so the build must reach GOROOT through FOLDER/goroot.
set -eu
table=src/runtime/sigtab_linux_generic.go
mkdir -p "$2"
ln -sfn "$1" "$2/goroot"
sed -E '/"SIG(CHLD|PROF):/s/ \+ _SigUnblock//' "$1/$table" >"$2/sigtab.go.txt"
if [ "$(diff "$1/$table" "$2/sigtab.go.txt" | grep -c '^>')" != 2 ]; then
	echo "$0: this version of Go has another signal table" >&2
	exit 1
fi
printf '{"Replace": {"%s": "%s"}}\n' "$2/goroot/$table" "$2/sigtab.go.txt" >"$2/overlay.json"
