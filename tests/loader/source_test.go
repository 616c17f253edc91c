package loader

import (
	"testing"

	"golang.org/x/text/encoding/unicode"

	"gocl/tests/opencl"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestUTF16SourceBuilds(t *testing.T) {
	context := must(must(must(opencl.Platforms())[0].Devices())[0].NewContext())
	defer context.Release()
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		source := must(unicode.UTF16(order, unicode.UseBOM).NewEncoder().String("kernel void größe() {}\r\n\x00 the rest of a buffer"))
		program := must(context.ProgramFromSource(source))
		if err := program.Build(""); err != nil {
			t.Fatal(err)
		}
		must(program.NewKernel("größe")).Release()
		program.Release()
	}
}
