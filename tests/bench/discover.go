package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"gocl/internal/vendors"
)

// devicesOf returns a contender for each device of a library.
func devicesOf(library string) ([]*contender, error) {
	probe := contender{library: library}
	defer probe.stop()
	answer, err := probe.call(request{Action: listDevices})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", library, err)
	}
	if len(answer.Devices) == 0 {
		return nil, fmt.Errorf("%s does not load, or has no device", library)
	}
	var contenders []*contender
	for i, info := range answer.Devices {
		label := strings.TrimSpace(vendors.Name(library) + " " + regexp.MustCompile(`\d+\.\d+`).FindString(info.Driver))
		contenders = append(contenders, &contender{label: label, library: library, device: i, info: info})
	}
	return contenders, nil
}

// findPeers returns the devices of the system's implementations and of those in o.peers.
func findPeers(o options) ([]*contender, error) {
	var libraries []string
	for _, place := range append(filepath.SplitList(o.peers), vendors.System) {
		found, err := vendors.Libraries(place)
		if err != nil {
			return nil, err
		}
		libraries = append(libraries, found...)
	}
	slices.Sort(libraries)
	var peers []*contender
	for _, library := range slices.Compact(libraries) {
		devices, err := devicesOf(library)
		if err != nil {
			fmt.Fprintln(os.Stderr, "bench: left out:", err)
		}
		for _, peer := range devices {
			if peer.info.Platform != "gocl" && o.platform.MatchString(peer.label+" "+peer.info.Platform) {
				peers = append(peers, peer)
			}
		}
	}
	return peers, nil
}

// field returns the contenders of one race: subject, its variants, and the
// peers on the same hardware. Any CPU can check results.
func field(subject *contender, peers []*contender, o options) []*contender {
	contenders := []*contender{subject}
	addVariant := func(label string, env []string, spirv string) {
		contenders = append(contenders, &contender{
			label: label, library: subject.library, device: subject.device, info: subject.info,
			variant: true, env: env, spirv: spirv,
		})
	}
	for _, settings := range o.with {
		addVariant(settings, strings.Fields(settings), "")
	}
	if o.spirv != "" {
		addVariant("SPIR-V", nil, o.spirv)
	}
	for _, peer := range peers {
		if peer.info.IsCPU && (subject.info.IsCPU || o.check) || peer.info.Name == subject.info.Name {
			contenders = append(contenders, peer)
		}
	}
	return contenders
}
