// Command libgocl is the shared library. Build it with make, which adds what
// link.ld and overlay.sh do for the safety of the host process.
package main

import _ "gocl/icd"

func main() {}
