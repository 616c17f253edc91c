package levelzero

import "os"

// These tests read which modules the driver was given, and count those left over, so none may be made in the background.
func init() { os.Setenv("GOCL_JIT", "wait") }
