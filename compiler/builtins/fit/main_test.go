package main

import (
	"os"
	"testing"
)

func TestGeneratedFileIsCurrent(t *testing.T) {
	committed, err := os.ReadFile("../lib/maths_series.cl")
	if err != nil {
		t.Fatal(err)
	}
	if string(committed) != generate() {
		t.Error("lib/maths_series.cl is stale: run go generate in compiler/builtins")
	}
}
