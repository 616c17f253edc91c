// Device-side enqueue. Package enqueue describes the log that these write.

#define LAUNCH_WORDS (2 << 20)
#define RECORD_WORDS (LAUNCH_WORDS + (1 << 19))
#define TIME_SLOTS 4096

typedef struct Block {
    ulong id, max_group_items, preferred_multiple, sub_group_size, local_room, is_uniform, max_group_size[3];
    } Block;

typedef struct EnqueueLog {
    ulong used, admitted, next_event, default_queue;
    ulong records[RECORD_WORDS];
    struct { ulong event, running, completing; } times[TIME_SLOTS];
    Block blocks[];
    } EnqueueLog;

typedef struct Range {
    uint dimensions;
    ulong offset[3], global_size[3], local_size[3];
    } Range;

#define LOG ((global EnqueueLog *)__gocl_enqueue_log())

#define LAUNCH_RECORD 0
#define MARKER_RECORD 1
#define USER_EVENT_RECORD 2
#define SET_STATUS_RECORD 3
#define CAPTURE_RECORD 4

// Returns where the waits go, or null. The host fails a command whose log overflows.
static global ulong *add_record(uint kind, ulong event, ulong value, uint waits, uint payload) {
    ulong length = 4ul + waits + payload, start = atom_add(&LOG->used, length);
    if (start + length > RECORD_WORDS)
        return NULL;
    global ulong *record = LOG->records + start;
    record[0] = length << 32 | kind, record[1] = event, record[2] = value, record[3] = waits;
    return record + 4;
}

// Starts a launch or a marker, and leaves the place of its payload.
static int add_command(uint kind, ulong queue, uint waits, generic const ulong *list, generic ulong *event, uint words, global ulong *private *payload) {
    if (queue == 0)
        return CLK_INVALID_QUEUE;
    if ((waits == 0) != (list == NULL))
        return CLK_INVALID_EVENT_WAIT_LIST;
    for (uint i = 0; i < waits; i++)
        if (!__gocl_is_valid(list[i]))
            return CLK_INVALID_EVENT_WAIT_LIST;
    ulong length = 4ul + waits + words;
    if (atom_add(&LOG->admitted, length) + length > LAUNCH_WORDS)
        return CLK_DEVICE_QUEUE_FULL;
    ulong own = event ? atom_inc(&LOG->next_event) : 0;
    global ulong *rest = add_record(kind, own, queue, waits, words);
    if (!rest)
        return CLK_DEVICE_QUEUE_FULL;
    for (uint i = 0; i < waits; i++)
        rest[i] = list[i];
    if (event) // last, since it may be one of the list
        *event = own;
    *payload = rest + waits;
    return CLK_SUCCESS;
}

static uint index_of_block(ulong id) {
    uint index = 0;
    while (LOG->blocks[index].id != id)
        index++;
    return index;
}

static bool suits_block(generic const Range *range, global const Block *block) {
    bool suits = range->dimensions - 1 < 3, has_groups = range->local_size[0] != 0;
    ulong items = 1;
#pragma unroll
    for (uint i = 0; i < 3; i++) {
        ulong size = range->local_size[i], global_size = range->global_size[i];
        if (i < range->dimensions) {
            suits &= range->offset[i] + global_size >= global_size;
            suits &= !has_groups || (size - 1 < block->max_group_size[i] && (!block->is_uniform || global_size % size == 0));
            items *= size;
        }
    }
    return suits && items <= block->max_group_items;
}

// The captured values have a size and an alignment. Only with -g does the result say what is wrong.
int __gocl_enqueue_kernel(ulong queue, generic void *ndrange, uint waits, generic void *list, generic void *event, ulong id, generic void *captured, uint size, uint align, uint locals, generic void *local_sizes, bool detailed) {
    generic const Range *range = ndrange;
    generic const ulong *sizes = local_sizes;
    uint index = index_of_block(id);
    int result = suits_block(range, &LOG->blocks[index]) ? CLK_SUCCESS : CLK_INVALID_NDRANGE;
    ulong local_bytes = 0;
    for (uint i = 0; i < locals; i++) {
        local_bytes = (local_bytes + 127) / 128 * 128 + min(sizes[i], (ulong)UINT_MAX);
        result = sizes[i] == 0 ? CLK_INVALID_ARG_SIZE : local_bytes > LOG->blocks[index].local_room ? CLK_OUT_OF_RESOURCES : result;
    }
    global ulong *payload;
    if (result == CLK_SUCCESS)
        result = add_command(LAUNCH_RECORD, queue, waits, list, event, 11 + locals + (size + 7) / 8, &payload);
    if (result != CLK_SUCCESS)
        return detailed ? result : CLK_ENQUEUE_FAILURE;
    payload[0] = index, payload[1] = range->dimensions;
#pragma unroll
    for (uint i = 0; i < 3; i++)
        payload[2 + i] = range->offset[i], payload[5 + i] = range->global_size[i], payload[8 + i] = range->local_size[i];
    for (uint i = 0; i < locals; i++)
        payload[11 + i] = sizes[i];
    copy_bytes(payload + 11 + locals, captured, size, min(align, 8u));
    return CLK_SUCCESS;
}

int __gocl_enqueue_marker(ulong queue, uint waits, generic void *list, generic void *event, bool detailed) {
    global ulong *payload;
    int result = waits == 0 ? CLK_INVALID_EVENT_WAIT_LIST : add_command(MARKER_RECORD, queue, waits, list, event, 0, &payload);
    return detailed || result == CLK_SUCCESS ? result : CLK_ENQUEUE_FAILURE;
}

ulong __gocl_default_queue(void) { return LOG->default_queue; }

ulong __gocl_create_user_event(void) {
    ulong event = atom_inc(&LOG->next_event);
    return add_record(USER_EVENT_RECORD, event, 0, 0, 0) ? event : 0;
}

void __gocl_set_user_event_status(ulong event, int status) { add_record(SET_STATUS_RECORD, event, status, 0, 0); }

void __gocl_capture_event_times(ulong event, global void *times) {
    uint slot = event % TIME_SLOTS;
    if (LOG->times[slot].event == event) {
        ((global ulong *)times)[0] = LOG->times[slot].running;
        ((global ulong *)times)[1] = LOG->times[slot].completing;
    } else {
        add_record(CAPTURE_RECORD, event, (ulong)times, 0, 0);
    }
}

uint __gocl_block_group_size(ulong id) { return LOG->blocks[index_of_block(id)].max_group_items; }

uint __gocl_block_preferred_multiple(ulong id) { return LOG->blocks[index_of_block(id)].preferred_multiple; }

uint __gocl_block_sub_group_size(ulong id) { return LOG->blocks[index_of_block(id)].sub_group_size; }

uint __gocl_block_sub_group_count(ulong id, generic void *ndrange) {
    generic const Range *range = ndrange;
    uint items = 1, width = __gocl_block_sub_group_size(id);
#pragma unroll
    for (uint i = 0; i < 3; i++)
        items *= i < range->dimensions ? range->local_size[i] : 1;
    return (max(items, 1u) + width - 1) / width;
}
