package builtins_test

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"
	"testing"

	"gocl/cl"
	"gocl/compiler/builtins"
	"gocl/internal/kerneltest"
	"gocl/internal/oracle"
)

func subGroupSizes(d *kerneltest.Device) []uint64 {
	sizes, err := d.Device.Info(cl.DeviceSubGroupSizesIntel)
	d.Check(err)
	return sizes.([]uint64)
}

func requiring(size uint64) string {
	return fmt.Sprintf("__attribute__((intel_reqd_sub_group_size(%d)))", size)
}

// pairShuffle makes a collective that takes, of x and then -x in a sub-group of twice the size, the lane that source gives.
func pairShuffle(text string, k builtins.Kind, source func(lane, width int) int) collective {
	return collective{text, k, func(self member, peers []member, width int) scalar {
		at := source(self.lane, width)
		if i := slices.IndexFunc(peers, func(m member) bool { return m.lane == at%width }); i >= 0 {
			return fromWhole(k, peers[i].x*int64(1-at/width*2))
		}
		return scalar{}
	}}
}

func TestEverySubGroupSize(t *testing.T) {
	uniform := append(scans("intel_sub_group_", "add", builtins.Char), scans("sub_group_", "max", builtins.Float)...)
	uniform = append(uniform,
		from("intel_sub_group_broadcast(x, 2)", builtins.Short, func(_, peer member, _ int) bool { return peer.lane == 2 }),
		vote("get_sub_group_size()", func(_ member, active, _ uint64, _ int) uint64 { return uint64(bits.OnesCount64(active)) }),
		vote("get_sub_group_id()", func(self member, _, _ uint64, width int) uint64 { return uint64(self.id / width) }))
	sparse := append(scans("sub_group_non_uniform_", "add", builtins.Int),
		vote("as_ulong2(sub_group_ballot(x == 1)).x", func(_ member, _, ones uint64, _ int) uint64 { return ones }),
		from("intel_sub_group_shuffle((float2)x, 1).y", builtins.Float, func(_, peer member, _ int) bool { return peer.lane == 1 }),
		from("intel_sub_group_shuffle_xor(x, 3)", builtins.Long, func(self, peer member, _ int) bool { return peer.lane == self.lane^3 }),
		pairShuffle("intel_sub_group_shuffle_down(x, -x, 3)", builtins.Int, func(lane, _ int) int { return lane + 3 }),
		pairShuffle("intel_sub_group_shuffle_up((char4)x, -(char4)x, get_sub_group_local_id() % 3 * 2).z", builtins.Char,
			func(lane, width int) int { return width + lane - lane%3*2 }))
	kerneltest.Each(t, func(d *kerneltest.Device) {
		for _, size := range subGroupSizes(d) {
			runCollectives(d, requiring(size), uniform, false, false)
			runCollectives(d, requiring(size), scans("work_group_", "add", builtins.Int), true, false)
			if width := runCollectives(d, requiring(size), sparse, false, true); width != int(size) {
				d.Errorf("a kernel that requires sub-groups of %d has %d", size, width)
			}
		}
	})
}

func TestKernelsOfOneProgramDifferInSubGroupSize(t *testing.T) {
	source := `int count(void) { return sub_group_reduce_add(1); }
		int indirect(void) { return count(); }
		kernel void any_size(global int *out) { out[get_global_id(0)] = indirect(); }
		kernel void shuffles(global int *out) { out[get_global_id(0)] = intel_sub_group_shuffle(indirect(), 0); }
		kernel void asks(global int *out) { out[get_global_id(0)] = intel_sub_group_shuffle(get_sub_group_size(), 0); }
		` + requiring(8) + ` kernel void eight(global int *out) { any_size(out); }
		` + requiring(16) + ` kernel void sixteen(global int *out) { shuffles(out); }
		` + requiring(32) + ` kernel void thirty_two(global int *out) { out[get_global_id(0)] = count(); }`
	kerneltest.Each(t, func(d *kerneltest.Device) {
		p, group := d.Build(source, ""), []uint64{64}
		ask := func(kernel string, query uint32) uint64 {
			answer, err := p.Kernel(kernel).SubGroupInfo(d.Device, query, cl.Slice(group), 8)
			d.Check(err)
			return answer.(uint64)
		}
		usual := ask("any_size", cl.KernelMaxSubGroupSizeForNDRange)
		for kernel, want := range map[string]struct{ size, required uint64 }{
			"any_size": {usual, 0}, "asks": {usual, 0}, "shuffles": {8, 0}, "eight": {8, 8}, "sixteen": {16, 16}, "thirty_two": {32, 32},
		} {
			out := make([]int32, 64)
			p.Run(kernel, kerneltest.Items(64, 64), out)
			size, required := ask(kernel, cl.KernelMaxSubGroupSizeForNDRange), ask(kernel, cl.KernelCompileSubGroupSizeIntel)
			if !slices.Equal(out, slices.Repeat([]int32{int32(want.size)}, 64)) || size != want.size || required != want.required {
				d.Errorf("%s has sub-groups of %v, reports %d and requires %d; want %v", kernel, out, size, required, want)
			}
		}
	})
}

// blockForms are the suffixes of the block functions, with their bytes in an element and their rows.
var blockForms = []struct {
	suffix, typeName string
	bytes, rows      int
}{{"", "uint", 4, 1}, {"_ui4", "uint4", 4, 4}, {"_uc16", "uchar16", 1, 16}, {"_us2", "ushort2", 2, 2}, {"_ul2", "ulong2", 8, 2}}

func countingBytes(n int) []byte {
	data := make([]byte, n)
	for i := range data {
		data[i] = byte(i*7 + i/256)
	}
	return data
}

// eachRoute runs a test on a program built from source, and on the one from clang's SPIR-V.
func eachRoute(d *kerneltest.Device, source string, test func(p kerneltest.Program)) {
	test(d.Build(source, ""))
	test(d.BuildIL(oracle.Clang(d.T, source, "-O1"), ""))
}

// declaration declares an overload, since clang's header lacks the newer ones.
func declaration(result, name, params string) string {
	return fmt.Sprintf("#ifdef __SPIR__\n%s __attribute__((overloadable, convergent)) intel_sub_group_block_%s(%s);\n#endif\n", result, name, params)
}

func TestBlocksOfBuffers(t *testing.T) {
	const size = 16
	var source strings.Builder
	for i, f := range blockForms {
		element := strings.TrimRight(f.typeName, "0123456789")
		for _, space := range []string{"global ", "local "} {
			source.WriteString(declaration(f.typeName, "read"+f.suffix, "const "+space+element+"*"))
			source.WriteString(declaration("void", "write"+f.suffix, space+element+"*, "+f.typeName))
		}
		fmt.Fprintf(&source, `%s kernel void k%d(global %[3]s *in, global %[4]s *records, global %[3]s *out) {
			local %[3]s tile[32 * %[5]d] __attribute__((aligned(16)));
			int start = get_sub_group_id() * 16 * %[5]d;
			%[4]s block = records[get_global_id(0)] = intel_sub_group_block_read%[6]s(in + start);
			intel_sub_group_block_write%[6]s(tile + start, block);
			barrier(CLK_LOCAL_MEM_FENCE);
			intel_sub_group_block_write%[6]s(out + start, intel_sub_group_block_read%[6]s(tile + 16 * %[5]d - start));
		}`+"\n", requiring(size), i, element, f.typeName, f.rows, f.suffix)
	}
	kerneltest.Each(t, func(d *kerneltest.Device) {
		eachRoute(d, source.String(), func(p kerneltest.Program) {
			for i, f := range blockForms {
				block := size * f.rows * f.bytes
				in, records, out := countingBytes(2*block), make([]byte, 2*block), make([]byte, 2*block)
				p.Run(fmt.Sprint("k", i), kerneltest.Items(2*size, 2*size), in, records, out)
				var want []byte
				for item := range 2 * size {
					for row := range f.rows {
						want = append(want, in[item/size*block+(row*size+item%size)*f.bytes:][:f.bytes]...)
					}
				}
				if !slices.Equal(records, want) || !slices.Equal(out, slices.Concat(in[block:], in[:block])) {
					d.Errorf("blocks of %s:\nread  %x\nwrote %x\nfrom  %x", f.typeName, records, out, in)
				}
			}
		})
	})
}

func TestBlocksOfImages(t *testing.T) {
	const size, width, height, pixel = 8, 20, 5, 4
	var source strings.Builder
	for i, f := range blockForms {
		source.WriteString(declaration(f.typeName, "read"+f.suffix, "read_only image2d_t, int2"))
		source.WriteString(declaration("void", "write"+f.suffix, "write_only image2d_t, int2, "+f.typeName))
		fmt.Fprintf(&source, `%s kernel void k%d(read_only image2d_t in, write_only image2d_t out, global %s *records, int2 from, int2 to) {
			intel_sub_group_block_write%[4]s(out, to, records[get_global_id(0)] = intel_sub_group_block_read%[4]s(in, from));
		}`+"\n", requiring(size), i, f.typeName, f.suffix)
	}
	pixels := countingBytes(width * height * pixel)
	format, desc := cl.Format{Order: cl.RGBA, Type: cl.UnormInt8}, cl.ImageDesc{Type: cl.MemObjectImage2D, Width: width, Height: height}
	kerneltest.Each(t, func(d *kerneltest.Device) {
		in := newImage(d, format, desc, cl.Slice(pixels))
		eachRoute(d, source.String(), func(p kerneltest.Program) {
			for i, f := range blockForms {
				for _, c := range []struct{ from, to [2]int32 }{
					{[2]int32{8, 1}, [2]int32{16, 0}}, {[2]int32{3, 0}, [2]int32{4, 3}},
					{[2]int32{-8, -1}, [2]int32{76, 2}}, {[2]int32{76, 4}, [2]int32{-4, -1}},
				} {
					records, written := make([]byte, size*f.rows*f.bytes), make([]byte, len(pixels))
					out := newImage(d, format, desc, cl.Slice(written))
					p.Run(fmt.Sprint("k", i), kerneltest.Items(size, size), in, out, records, c.from, c.to)
					wantRecords, wantWritten := make([]byte, len(records)), make([]byte, len(pixels))
					for at := range wantRecords {
						column, row := at/f.bytes/f.rows*f.bytes+at%f.bytes, at/f.bytes%f.rows
						x, y := int(c.from[0])+column, min(max(int(c.from[1])+row, 0), height-1)
						wantRecords[at] = pixels[(y*width+min(max(x>>2, 0), width-1))*pixel+x&3]
						if x, y = int(c.to[0])+column, int(c.to[1])+row; x >= 0 && x < width*pixel && y >= 0 && y < height {
							wantWritten[y*width*pixel+x] = wantRecords[at]
						}
					}
					d.Check(d.Queue.ReadImage(out, [3]uint64{}, [3]uint64{width, height, 1}, 0, 0, cl.Slice(written), cl.Sync{Block: true}))
					if !slices.Equal(records, wantRecords) || !slices.Equal(written, wantWritten) {
						d.Fatalf("%s, %v:\nread  %x\nwant  %x\nwrote %x\nwant  %x", f.typeName, c, records, wantRecords, written, wantWritten)
					}
				}
			}
		})
	})
}
