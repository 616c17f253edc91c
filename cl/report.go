package cl

import (
	"fmt"
	"sync"
	"sync/atomic"

	"gocl/internal/logging"
	"gocl/internal/settings"
)

// stats counts the work of the whole process, for GOCL_STATS.
var stats struct{ launches, builds, failedBuilds, variants, migrated atomic.Uint64 }

var wantsStats = sync.OnceValue(func() bool { return settings.Stats.Value() == "1" })

// AtExit prints the summary that GOCL_STATS asks for. The library calls it as the process ends.
func AtExit() {
	if wantsStats() {
		_, _ = fmt.Fprintf(logging.Stderr, // nobody is left to tell of a failure
			"gocl: %d launches, %d builds, %d failed builds, %d kernel variants, %d bytes migrated\n",
			stats.launches.Load(), stats.builds.Load(), stats.failedBuilds.Load(), stats.variants.Load(), stats.migrated.Load())
	}
}

var logFailure = logging.Failure
