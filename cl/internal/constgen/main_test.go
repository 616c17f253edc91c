package main

import (
	"bytes"
	"os"
	"testing"

	"gocl/internal/oracle"
)

func TestConstantsAreCurrent(t *testing.T) {
	header, err := os.ReadFile(oracle.File(t, defaultHeaders+"/cl_ext.h", "opencl-c-headers"))
	if err != nil || bytes.Contains(header, []byte("CL_COMMAND_BUFFER_CONTEXT_KHR")) {
		t.Skip("the constants come from Debian 12's OpenCL headers, and this machine has newer ones")
	}
	want, err := generate(defaultHeaders)
	if err != nil {
		t.Fatal(err)
	}
	if got, _ := os.ReadFile("../../constants.go"); !bytes.Equal(got, want) {
		t.Error("constants.go is out of date: run go generate ./cl")
	}
}
