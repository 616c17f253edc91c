package binary

import (
	"bytes"
	"crypto/sha256"
	"reflect"
	"strings"
	"testing"
)

func sampleContainer() *Container {
	return &Container{Executable, []Build{
		{"x86-64-v3", []byte("shared form"), "one", []byte{1, 2}},
		{"tgllp", []byte("no doubles"), "one", nil},
		{"sm_90", []byte("shared form"), "two", []byte{3}},
	}}
}

func TestContainerRoundTrip(t *testing.T) {
	data := sampleContainer().Encode()
	got, err := Decode(data)
	if err != nil || !reflect.DeepEqual(got, sampleContainer()) {
		t.Fatalf("got %+v, %v", got, err)
	}
	if n := bytes.Count(data, []byte("shared form")); n != 1 {
		t.Errorf("an equal portable form is stored %d times", n)
	}
}

func TestEveryDamageIsRefused(t *testing.T) {
	data := sampleContainer().Encode()
	for i := range data {
		damaged := bytes.Clone(data)
		damaged[i] ^= 4
		if _, err := Decode(damaged); err == nil {
			t.Errorf("a change to byte %d was accepted", i)
		}
		if _, err := Decode(data[:i]); err == nil {
			t.Errorf("the first %d bytes were accepted", i)
		}
	}
}

func TestLaterVersionIsNamed(t *testing.T) {
	data := sampleContainer().Encode()
	data[len(magic)] = 7
	if _, err := Decode(data); err == nil || !strings.Contains(err.Error(), "version 7") {
		t.Errorf("got %v", err)
	}
}

func FuzzContainer(f *testing.F) {
	f.Add(sampleContainer().Encode())
	f.Fuzz(func(t *testing.T, data []byte) {
		if end := len(data) - sha256.Size; end > 0 {
			sum := sha256.Sum256(data[:end]) // or nothing gets past the checksum
			data = append(data[:end:end], sum[:]...)
		}
		c, err := Decode(data)
		if err != nil {
			return
		}
		if again, err := Decode(c.Encode()); err != nil || !reflect.DeepEqual(again, c) {
			t.Fatalf("%+v came back as %+v, %v", c, again, err)
		}
		_, _ = DecodeNative(c.Builds[0].Native)
	})
}
