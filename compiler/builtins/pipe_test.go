package builtins_test

import (
	"slices"
	"testing"

	"gocl/cl"
	"gocl/internal/kerneltest"
)

const pipeSource = `
typedef struct { int value; char tag; } packet;
#define ID ((int)get_global_id(0))

kernel void put(write_only pipe packet p, global int *failed, int first) {
    packet x = {first + ID, 'x'};
    failed[ID] = write_pipe(p, &x) != 0;
}
kernel void take(read_only pipe packet p, global int *values) {
    packet x;
    values[ID] = read_pipe(p, &x) == 0 && x.tag == 'x' ? x.value : -1;
}
kernel void count(read_only pipe packet p, global int *out) { out[0] = get_pipe_num_packets(p), out[1] = get_pipe_max_packets(p); }

#define BY(group, size, place) \
kernel void put_##group(write_only pipe packet p) { \
    reserve_id_t id = group##_reserve_write_pipe(p, size); \
    packet x = {ID, 'x'}; \
    write_pipe(p, id, place, &x); \
    group##_commit_write_pipe(p, id); \
} \
kernel void take_##group(read_only pipe packet p, global int *values) { \
    reserve_id_t id = group##_reserve_read_pipe(p, size); \
    packet x = {-1}; \
    read_pipe(p, id, place, &x); \
    group##_commit_read_pipe(p, id); \
    values[ID] = x.value - place; \
}
BY(work_group, get_local_size(0), get_local_id(0))
BY(sub_group, get_sub_group_size(), get_sub_group_local_id())

// The even work-items ask for more than there is, which must not starve the others.
kernel void greedy(write_only pipe packet p, global int *got) {
    reserve_id_t id = reserve_write_pipe(p, ID % 2 ? 1 : 1000);
    got[ID] = is_valid_reserve_id(id);
    if (got[ID])
        commit_write_pipe(p, id);
}`

func newPipe(d *kerneltest.Device, capacity int) *cl.Mem {
	pipe, err := d.Context.NewPipe(0, 8, uint32(capacity), nil)
	d.Own(pipe, err)
	return pipe
}

func TestPipes(t *testing.T) {
	kerneltest.EachForm(t, pipeSource, func(d *kerneltest.Device, program kerneltest.Program) {
		const capacity, items = 1000, 768
		pipe, all := newPipe(d, capacity), kerneltest.Items(items, 0)
		var written, read []int32
		// The ring fills, empties and wraps.
		for round, action := range "ppttpptpttt" {
			values := make([]int32, items)
			if action == 'p' {
				program.Run("put", all, pipe, values, int32(round*items))
			} else {
				program.Run("take", all, pipe, values)
			}
			held := len(written) - len(read)
			want := max(held-items, 0)
			for i, value := range values {
				if action == 'p' && value == 0 {
					written, want = append(written, int32(round*items+i)), min(held+items, capacity)
				} else if action == 't' && value >= 0 {
					read = append(read, value)
				}
			}
			program.Run("count", kerneltest.Items(1, 1), pipe, values)
			if len(written)-len(read) != want || int(values[0]) != want || values[1] != capacity {
				d.Fatalf("after round %d the pipe holds %d, and says %d of %d; want %d", round, len(written)-len(read), values[0], values[1], want)
			}
		}
		if slices.Sort(read); !slices.Equal(read, written) {
			d.Errorf("the packets that were read are not those written")
		}

		for _, group := range []string{"work_group", "sub_group"} {
			firsts := make([]int32, items)
			program.Run("put_"+group, kerneltest.Items(items, 64), pipe)
			program.Run("take_"+group, kerneltest.Items(items, 64), pipe, firsts)
			runs := slices.Compact(slices.Clone(firsts))
			size := items / len(runs)
			slices.Sort(runs)
			for i, first := range runs {
				if int(first) != i*size || size < 8 {
					d.Fatalf("%s: the reservations start at %v", group, runs)
				}
			}
		}

		got := make([]int32, 128)
		program.Run("greedy", kerneltest.Items(len(got), 0), newPipe(d, 64), got)
		if !slices.Equal(got, slices.Repeat([]int32{0, 1}, 64)) {
			d.Errorf("reservations of two sizes: got %v", got)
		}
	})
}

func TestPipeWithBothEndsAtOnce(t *testing.T) {
	kerneltest.Each(t, func(d *kerneltest.Device) {
		const rounds, items = 200, 512
		program, pipe := d.Build(pipeSource, "-cl-std=CL2.0"), newPipe(d, 700)
		other, err := d.Context.NewQueue(d.Device, nil)
		d.Own(other, err)
		results := make([][]int32, 2*rounds)
		for i := range results {
			results[i] = make([]int32, items)
			buffer, err := d.Context.NewBuffer(0, 4*items, cl.Data{}, nil)
			d.Own(buffer, err)
			queue, kernel := other, program.Kernel("take", pipe, buffer)
			if i%2 == 0 {
				queue, kernel = d.Queue, program.Kernel("put", pipe, buffer, int32(i*items))
			}
			d.Check(queue.Launch(kernel, kerneltest.Items(items, 0), cl.Sync{}))
			d.Check(queue.Read(buffer, 0, cl.Slice(results[i]), cl.Sync{}))
		}
		d.Check(other.Finish())
		d.Check(d.Queue.Finish())
		read := make([]int32, 1024)
		program.Run("take", kerneltest.Items(len(read), 0), pipe, read)
		var written []int32
		for i, values := range results {
			for j, failed := range values {
				if i%2 == 1 {
					read = append(read, values[j])
				} else if failed == 0 {
					written = append(written, int32(i*items+j))
				}
			}
		}
		read = slices.DeleteFunc(read, func(value int32) bool { return value < 0 })
		if slices.Sort(read); !slices.Equal(read, written) {
			d.Errorf("%d packets were read, and are not the %d written", len(read), len(written))
		}
	})
}
