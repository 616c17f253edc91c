// Package binary reads and writes program binaries. docs/binary-format.md
// describes the formats.
package binary

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"gocl/internal/wire"
)

// Kind says how far a program has come.
type Kind uint8

// The kinds of program. Their numbers are part of the format.
const (
	Object Kind = iota + 1
	Library
	Executable
)

func (k Kind) String() string { return [...]string{"", "object", "library", "executable"}[k] }

// Container is gocl's own program binary.
type Container struct {
	Kind   Kind
	Builds []Build
}

// Build is a program as it was compiled for one product family.
type Build struct {
	Family string
	// Portable is the linked IR, with the built-in functions only declared.
	// Every later gocl can rebuild from it, for any family.
	Portable []byte
	// Compiler identifies the compiler that made Native, the only one that reads it.
	Compiler string
	// Native is an encoded Native, or empty.
	Native []byte
}

// Version is the version of the container that Encode writes.
const Version = 1

const (
	magic      = "GOCLBIN\n"
	headerSize = len(magic) + 4 + 8
)

// bodyV1 is what follows the header. Its shape is the format, and never changes.
type bodyV1 struct {
	Kind      Kind
	Portables [][]byte
	Builds    []buildV1
}

type buildV1 struct {
	Family   string
	Portable uint32
	Compiler string
	Native   []byte
}

// IsContainer reports whether data starts as a Container does.
func IsContainer(data []byte) bool { return bytes.HasPrefix(data, []byte(magic)) }

// Encode returns the container's bytes. Builds with equal portable forms share one.
func (c *Container) Encode() []byte {
	body := bodyV1{Kind: c.Kind}
	for _, b := range c.Builds {
		i := slices.IndexFunc(body.Portables, func(p []byte) bool { return bytes.Equal(p, b.Portable) })
		if i < 0 {
			i, body.Portables = len(body.Portables), append(body.Portables, b.Portable)
		}
		body.Builds = append(body.Builds, buildV1{b.Family, uint32(i), b.Compiler, b.Native})
	}
	data := binary.LittleEndian.AppendUint32([]byte(magic), Version)
	data = wire.Append(append(data, make([]byte, 8)...), &body)
	binary.LittleEndian.PutUint64(data[headerSize-8:], uint64(len(data)+sha256.Size))
	sum := sha256.Sum256(data)
	return append(data, sum[:]...)
}

// Decode reads a container, which points into data and has at least one build.
func Decode(data []byte) (*Container, error) {
	encoded, err := checkedBody(data)
	if err != nil {
		return nil, err
	}
	body, err := wire.Decode[bodyV1](encoded)
	if err != nil || body.Kind < Object || body.Kind > Executable || len(body.Builds) == 0 {
		return nil, errMalformed
	}
	c := &Container{Kind: body.Kind}
	for _, b := range body.Builds {
		if int(b.Portable) >= len(body.Portables) {
			return nil, errMalformed
		}
		c.Builds = append(c.Builds, Build{b.Family, body.Portables[b.Portable], b.Compiler, b.Native})
	}
	return c, nil
}

var errMalformed = errors.New("the binary's contents are malformed")

func checkedBody(data []byte) ([]byte, error) {
	if !IsContainer(data) {
		return nil, errors.New("the binary is in no format that gocl knows")
	}
	if len(data) < headerSize+sha256.Size {
		return nil, errors.New("the binary is cut short")
	}
	if version := binary.LittleEndian.Uint32(data[len(magic):]); version != Version {
		return nil, fmt.Errorf("the binary has format version %d, and this gocl reads version %d", version, Version)
	}
	if size := binary.LittleEndian.Uint64(data[headerSize-8:]); size != uint64(len(data)) {
		return nil, fmt.Errorf("the binary has %d bytes, and should have %d", len(data), size)
	}
	end := len(data) - sha256.Size
	if sha256.Sum256(data[:end]) != [sha256.Size]byte(data[end:]) {
		return nil, errors.New("the binary is damaged: its checksum is wrong")
	}
	return data[headerSize:end], nil
}
