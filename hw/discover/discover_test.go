package discover

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"gocl/hw"
)

type countedDriver struct {
	name    string
	devices int
}

func (d countedDriver) Name() string { return d.name }

func (d countedDriver) Devices() ([]hw.Device, error) {
	if d.devices == 0 {
		return nil, errors.New("install it")
	}
	return make([]hw.Device, d.devices), nil
}

func TestSearch(t *testing.T) {
	all := []hw.Driver{countedDriver{"cuda", 2}, countedDriver{"hip", 0}, countedDriver{"cpu", 1}}
	for choice, want := range map[string]string{
		"":               "cuda 2 <nil>; hip 0 install it; cpu 1 <nil>",
		"CPU, cuda,cpu,": "cpu 1 <nil>; cuda 2 <nil>; hip 0 GOCL_DEVICES leaves it out",
		"fpga,hip,cuda":  "fpga 0 GOCL_DEVICES names no such driver; there are cuda, hip, cpu; hip 0 install it; cuda 2 <nil>; cpu 0 GOCL_DEVICES leaves it out",
	} {
		var got []string
		for _, r := range search(all, choice) {
			got = append(got, fmt.Sprint(r.Driver, " ", len(r.Devices), " ", r.Absence))
		}
		if strings.Join(got, "; ") != want {
			t.Errorf("%q gives %q, want %q", choice, got, want)
		}
	}
}
