package levelzero

import (
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	"gocl/tests/harness"
)

var applications = flag.Bool("apps", false, "also run OpenCV and CLBlast (python3-opencv, libclblast1, python3-pyopencl)")

func TestApplicationsTakeTheirPathsForIntel(t *testing.T) {
	if !*applications {
		t.Skip("-apps runs it")
	}
	// On Lunar Lake, each of the hardware's sub-groups holds two of the 8 that these programs count on.
	for device, subGroups := range map[string]string{tigerLake: "sub-groups of 8", lunarLake: "sub-groups of 16"} {
		for _, script := range []string{"testdata/opencv.py", "testdata/clblast.py"} {
			settings := environment(t, device)
			// OpenCV would otherwise hide a failure by using the CPU.
			out := harness.Run(t, slices.Concat(settings, []string{"OPENCV_OPENCL_RAISE_ERROR=1", "OPENCV_OPENCL_CACHE_ENABLE=0", "/usr/bin/python3", script})...)
			log, _ := os.ReadFile(strings.TrimPrefix(settings[len(settings)-1], "STANDIN_LOG="))
			if !strings.HasSuffix(out, "all right\n") || strings.Contains(out, "error") || !strings.Contains(string(log), subGroups) {
				t.Errorf("%s on %s printed\n%s\nwith this log:\n%s", script, device, out, log)
			}
		}
	}
}
