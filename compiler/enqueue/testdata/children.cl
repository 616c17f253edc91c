#define ENQUEUE(...) enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, __VA_ARGS__)

// Sums a range into its first place, by halves: each sum waits for two whole subtrees.
void sum(global int *data, int count) {
    if (count == 1)
        return;
    int part = count / 2;
    clk_event_t halves[2];
    ENQUEUE(ndrange_1D(1), 0, NULL, &halves[0], ^{ sum(data, part); });
    ENQUEUE(ndrange_1D(1), 0, NULL, &halves[1], ^{ sum(data + part, count - part); });
    ENQUEUE(ndrange_1D(1), 2, halves, NULL, ^{ data[0] += data[part]; });
    release_event(halves[0]);
    release_event(halves[1]);
}

kernel void tree(global int *data, int count) { sum(data, count); }

// Every work-item starts a grid, with an offset, smaller groups at its ends, and local memory.
kernel void grids(global int *out, queue_t queue) {
    struct { char tag; float4 scale; } captured = {get_global_id(0), 2};
    size_t offset[2] = {1, 2}, size[2] = {5, 3}, group[2] = {2, 2};
    enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_2D(offset, size, group), ^(local void *scratch) {
        local int *shared = scratch;
        if (get_local_linear_id() == 0)
            *shared = captured.tag * captured.scale.w;
        barrier(CLK_LOCAL_MEM_FENCE);
        atomic_add(out + captured.tag, *shared + 100 * get_global_id(0) + 10000 * get_global_id(1));
    }, 4u);
}

// A child sets the event that holds back an earlier one.
kernel void gate(global int *out, global ulong *times) {
    clk_event_t opened = create_user_event(), passed, done;
    enqueue_marker(get_default_queue(), 1, &opened, &passed);
    ENQUEUE(ndrange_1D(1), 1, &passed, &done, ^{ out[0] *= 10; });
    capture_event_profiling_info(done, CLK_PROFILING_COMMAND_EXEC_TIME, times);
    ENQUEUE(ndrange_1D(1), ^{
        out[0] = 4;
        set_user_event_status(opened, CL_COMPLETE);
    });
    ENQUEUE(ndrange_1D(1), 1, &done, NULL, ^{
        capture_event_profiling_info(done, CLK_PROFILING_COMMAND_EXEC_TIME, times + 2);
        out[1] = times[0] > 0 && times[1] >= times[0] && times[2] == times[0] && is_valid_event(done) && !is_valid_event(CLK_NULL_EVENT);
    });
}

kernel void mistakes(global int *out) {
    clk_event_t none = CLK_NULL_EVENT;
    void (^block)(void) = ^{ out[7] = 1; };
    out[0] = ENQUEUE(ndrange_1D(1 << 20, get_kernel_work_group_size(block) + 1), block);
    out[1] = ENQUEUE(ndrange_1D(1), 1, &none, NULL, block);
    out[2] = ENQUEUE(ndrange_1D(1), ^(local void *p) { out[7] = 1; }, 0u);
    out[3] = ENQUEUE(ndrange_1D(1), ^(local void *p) { out[7] = 1; }, 1u << 30);
    out[4] = ENQUEUE(ndrange_1D(0), block);
}

kernel void flood(global int *counts) {
    atomic_inc(counts + (ENQUEUE(ndrange_1D(1), ^{ atomic_inc(counts + 2); }) == CLK_DEVICE_QUEUE_FULL));
}

kernel void never(global int *out) {
    clk_event_t event = create_user_event();
    ENQUEUE(ndrange_1D(1), 1, &event, NULL, ^{ out[0] = 1; });
}

kernel void wild(global int *out) { ENQUEUE(ndrange_1D(1), ^{ out[(long)out[0] << 44] = 1; }); }
