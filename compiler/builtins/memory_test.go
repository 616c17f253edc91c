package builtins_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"syscall"
	"testing"

	"gocl/cl"
	"gocl/compiler/builtins"
	"gocl/internal/kerneltest"
)

func randomBytes(count int) []byte {
	data := make([]byte, count)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data) // never fails
	return data
}

func TestVectorLoadsAndStoresTouchOnlyTheirLanes(t *testing.T) {
	const items = 21
	kerneltest.Each(t, func(d *kerneltest.Device) {
		for _, k := range []builtins.Kind{builtins.UChar, builtins.Short, builtins.Float, builtins.Long} {
			for _, lanes := range []int{2, 3, 4, 16} {
				// The pointers are off by one element, which is all the alignment that is promised.
				program := d.Build(fmt.Sprintf(`kernel void copy(constant %v *in, global %[1]v *out) {
					size_t i = get_global_id(0);
					%[1]v staged[%[2]d + 1];
					vstore%[2]d(vload%[2]d(i, in + 1), 0, staged + 1);
					vstore%[2]d(vload%[2]d(0, staged + 1), i, out + 1);
				}`, k, lanes), "")
				size := k.Bits() / 8
				in := randomBytes((1 + items*lanes) * size)
				out := make([]byte, len(in)+64)
				program.Run("copy", kerneltest.Items(items, 0), in, out)
				if !bytes.Equal(out, slices.Concat(make([]byte, size), in[size:], make([]byte, 64))) {
					d.Errorf("%v%d: got %v from %v", k, lanes, out, in)
				}
			}
		}
	})
}

// beforeGuardPage returns a copy of data that ends where unmapped memory starts.
func beforeGuardPage(d *kerneltest.Device, data []byte) cl.Data {
	page := os.Getpagesize()
	memory, err := syscall.Mmap(-1, 0, 2*page, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_PRIVATE|syscall.MAP_ANON)
	d.Check(err)
	d.Cleanup(func() { d.Check(syscall.Munmap(memory)) })
	d.Check(syscall.Mprotect(memory[page:], syscall.PROT_NONE))
	last := memory[page-len(data) : page]
	copy(last, data)
	return cl.Slice(last)
}

func TestLoadsStopAtTheEndOfMemory(t *testing.T) {
	kerneltest.Each(t, func(d *kerneltest.Device) {
		for _, c := range []struct {
			parameter, copy string
			size            int
		}{
			{"global uchar *", "vstore3(vload3(i, in), i, out)", 3},
			{"global short *", "vstore3(vload3(i, in), i, (global short *)out)", 6},
			{"global half *", "vstore_half3(vload_half3(i, in), i, (global half *)out)", 6},
			{"global float *", "vstore3(vload3(i, in), i, (global float *)out)", 12},
			{"global long *", "vstore3(vload3(i, in), i, (global long *)out)", 24},
			{"image1d_t", "out[i] = read_imageui(in, (int)i).x", 1},
		} {
			program := d.Build("kernel void copy("+c.parameter+" in, global uchar *out) { size_t i = get_global_id(0); "+c.copy+"; }", "")
			for _, items := range []int{21, 64} {
				want, out := make([]byte, items*c.size), make([]byte, items*c.size)
				for i := range want {
					want[i] = byte(i % 101)
				}
				host := beforeGuardPage(d, want)
				in, err := d.Context.NewBuffer(cl.MemUseHostPtr, host.Size(), host, nil)
				if d.Own(in, err); c.parameter == "image1d_t" {
					desc := cl.ImageDesc{Type: cl.MemObjectImage1D, Width: uint64(items)}
					in, err = d.Context.NewImage(cl.MemUseHostPtr, &cl.Format{Order: cl.R, Type: cl.UnsignedInt8}, &desc, host, nil)
					d.Own(in, err)
				}
				if program.Run("copy", kerneltest.Items(items, 0), in, out); !bytes.Equal(out, want) {
					d.Errorf("%s: got %v, want %v", c.copy, out, want)
				}
			}
		}
	})
}

func TestHalfLoadsAndStores(t *testing.T) {
	var expressions []expression
	const buffer = "({ ushort8 memory = 0; half *p = (half *)&memory; "
	for _, k := range []builtins.Kind{builtins.Float, builtins.Double} {
		for _, r := range roundings {
			want := func(a, _, _ scalar) scalar { return toFloat(a, builtins.Half, r.suffix) }
			for _, text := range []string{
				"vstore_half%s(a, 2, p); memory.s2; })",
				"vstore_half3%s((T3)(b, c, a), 1, p); (ushort)(memory.s5 | memory.s6); })",
				"vstorea_half3%s((T3)(b, c, a), 1, p); (ushort)(memory.s6 | memory.s7); })",
			} {
				expressions = append(expressions, expression{text: buffer + fmt.Sprintf(text, r.suffix), kind: k, result: builtins.Half, want: want})
			}
		}
	}
	for _, load := range []string{"vload_half(5, p)", "vload_half3(1, p).z", "vloada_half3(1, p).y"} {
		expressions = append(expressions, expression{
			text: buffer + "memory.s5 = as_ushort(a); " + load + "; })", kind: builtins.Half, result: builtins.Float,
			want: func(a, _, _ scalar) scalar { return fromFloat(builtins.Float, a.float()) },
		})
	}
	checkExpressions(t, expressions)
}

func TestAsynchronousCopies(t *testing.T) {
	const groups, count = 3, 29
	kerneltest.Each(t, func(d *kerneltest.Device) {
		program := d.Build(`kernel void gather(global const int3 *in, global int3 *out) {
			local int3 tile[29];
			size_t group = get_group_id(0);
			event_t event = async_work_group_strided_copy(tile, in + group, 29, 3, 0);
			wait_group_events(1, &event);
			event = async_work_group_copy(out + 29 * group, tile, 29, 0);
			wait_group_events(1, &event);
		}`, "")
		in, out := make([][4]int32, groups*count), make([][4]int32, groups*count)
		for i := range int32(len(in)) {
			in[i] = [4]int32{i, -i, 2 * i, 3 * i}
		}
		program.Run("gather", cl.NDRange{Global: []uint64{groups * 5, 2}, Local: []uint64{5, 2}}, in, out)
		for i, got := range out {
			if want := in[i%count*groups+i/count]; got != want {
				d.Fatalf("element %d is %v, want %v", i, got, want)
			}
		}
	})
}

func TestGenericPointersKnowTheirSpace(t *testing.T) {
	kerneltest.Each(t, func(d *kerneltest.Device) {
		out := make([]int32, 12)
		d.Build(`kernel void spaces(global int *out) {
			local int shared[12];
			int i = get_global_id(0), own;
			int *p = i % 4 == 0 ? (int *)&out[i] : i % 4 == 1 ? (int *)&shared[i] : i % 4 == 2 ? &own : 0;
			if (p)
				*p = 1;
			int found = (to_global(p) ? *to_global(p) : 0) + (to_local(p) ? 2 * *to_local(p) : 0) + (to_private(p) ? 4 * *to_private(p) : 0);
			out[i] = found + 8 * (get_fence(p) == CLK_LOCAL_MEM_FENCE);
		}`, latest).Run("spaces", kerneltest.Items(12, 12), out)
		if want := slices.Repeat([]int32{1, 10, 4, 0}, 3); !slices.Equal(out, want) {
			d.Errorf("got %v, want %v", out, want)
		}
	})
}

func TestGenericPointerToPrivateMemoryMayItselfBeInMemory(t *testing.T) {
	kerneltest.Each(t, func(d *kerneltest.Device) {
		out := make([]float32, 64)
		d.Build(`kernel void indirect(global float *out) {
			float own = get_global_id(0);
			float *volatile p = &own;
			out[get_global_id(0)] = to_private(p) ? *p : -1;
		}`, latest).Run("indirect", kerneltest.Items(len(out), len(out)), out)
		for i, got := range out {
			if got != float32(i) {
				d.Fatalf("item %d read %v", i, got)
			}
		}
	})
}
