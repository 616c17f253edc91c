package ptx_test

import (
	"bytes"
	"testing"
)

func TestClocksAssemble(t *testing.T) {
	image := generalImage(t, "sm_60", "kernel void k(global ulong *p) { p[0] = clock_read_work_group(); p[1] = clock_read_device(); }")
	if !bytes.Contains(image.Code, []byte("%clock64")) || !bytes.Contains(image.Code, []byte("%globaltimer")) {
		t.Errorf("a clock is missing:\n%s", image.Code)
	}
	assemble(t, image)
}
