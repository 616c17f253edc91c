// Package intel is the table of Intel's GPUs: their product families, and whose
// code each of them runs.
package intel

import (
	_ "embed"
	"fmt"
	"slices"
	"sync"

	"gopkg.in/yaml.v3"
)

// IP is the version of a GPU's design, packed as Level Zero and zebin hold it.
type IP uint32

// MakeIP packs a version.
func MakeIP(architecture, release, revision int) IP {
	return IP(architecture<<22 | release<<14 | revision)
}

// Architecture returns the first of the version's three numbers.
func (ip IP) Architecture() int { return int(ip >> 22) }

// Release returns the second.
func (ip IP) Release() int { return int(ip >> 14 & 0xff) }

// Revision returns the third, which tells steppings apart.
func (ip IP) Revision() int { return int(ip & 0x3f) }

func (ip IP) String() string {
	return fmt.Sprintf("%d.%d.%d", ip.Architecture(), ip.Release(), ip.Revision())
}

// UnmarshalText reads what String writes.
func (ip *IP) UnmarshalText(text []byte) error {
	var architecture, release, revision uint8
	_, err := fmt.Sscanf(string(text)+"\n", "%d.%d.%d\n", &architecture, &release, &revision)
	*ip = MakeIP(int(architecture), int(release), int(revision))
	return err
}

// Product is a row of products.yaml, which explains the fields.
type Product struct {
	Family       string
	Aliases      []string
	IP           IP
	Product      string
	Number, Core uint32
	Runs         []IP
	Double       bool
	LocalKiB     int `yaml:"localKiB"`
	Devices      []uint32
}

//go:embed products.yaml
var table []byte

// Products returns the table, oldest first. The caller must not change it.
var Products = sync.OnceValue(func() (products []*Product) {
	if err := yaml.Unmarshal(table, &products); err != nil {
		panic(err)
	}
	return products
})

// Find returns the first product that matches, or nil.
func Find(matches func(*Product) bool) *Product {
	if i := slices.IndexFunc(Products(), matches); i >= 0 {
		return Products()[i]
	}
	return nil
}

// ByName takes a family or an alias.
func ByName(name string) *Product {
	return Find(func(p *Product) bool { return p.Family == name || slices.Contains(p.Aliases, name) })
}

// ByIP takes the version of any stepping.
func ByIP(ip IP) *Product {
	return Find(func(p *Product) bool { return p.IP>>14 == ip>>14 })
}

// ByDevice takes a PCI device id.
func ByDevice(id uint32) *Product {
	return Find(func(p *Product) bool { return slices.Contains(p.Devices, id) })
}

// Family names a version's product family. One that the table lacks goes by its numbers.
func (ip IP) Family() string {
	if p := ByIP(ip); p != nil {
		return p.Family
	}
	return ip.String()
}

// Compatible lists the other versions whose code a device of this one runs.
func (ip IP) Compatible() []IP {
	if p := ByIP(ip); p != nil && p.IP == ip {
		return p.Runs
	}
	return nil
}
