// Pipes. A pipe is the address of a target.PipeHeader, and a reservation is its
// number of packets above the place of its first in the ring, or zero.
//
// Nothing waits, so that work-items may run in step. Each end draws from its
// available packets and counts what it reserves and commits. Whenever those two
// counts meet, no reservation is open, and all up to there passes to the other end.

typedef struct PipeEnd {
    atomic_long available;
    atomic_ulong reserved, committed, published;
    ulong padding[12];
    } PipeEnd;

typedef struct PipeHeader {
    PipeEnd ends[2];
    uint packet_size, capacity;
    ulong padding[15];
    } PipeHeader;

#define HEADER(p) ((global PipeHeader *)(p))

// The size and the alignment are constants once this is inlined.
static void copy_bytes(generic void *to, generic const void *from, uint size, uint align) {
    if (align >= 16) {
        for (uint i = 0; i < size / 16; i++)
            ((generic uint4 *)to)[i] = ((generic const uint4 *)from)[i];
    } else if (align >= 4) {
        for (uint i = 0; i < size / 4; i++)
            ((generic uint *)to)[i] = ((generic const uint *)from)[i];
    } else {
        for (uint i = 0; i < size; i++)
            ((generic uchar *)to)[i] = ((generic const uchar *)from)[i];
    }
}

static bool draw_packets(global PipeEnd *end, long count) {
    if (atomic_fetch_sub_explicit(&end->available, count, memory_order_acquire) >= count)
        return true;
    atomic_fetch_add_explicit(&end->available, count, memory_order_relaxed);
    return false;
}

// The end is 0 for writers and 1 for readers.
ulong __gocl_pipe_reserve(global void *p, uint side, uint count) {
    global PipeEnd *end = &HEADER(p)->ends[side];
    if (count == 0 || atomic_load_explicit(&end->available, memory_order_relaxed) < count)
        return 0;
    // A neighbour's larger request, which fails, may hide what is left for a moment.
    if (!draw_packets(end, count) && (atomic_load_explicit(&end->available, memory_order_relaxed) < count || !draw_packets(end, count)))
        return 0;
    ulong first = atomic_fetch_add_explicit(&end->reserved, count, memory_order_relaxed);
    return (ulong)count << 32 | first % HEADER(p)->capacity;
}

void __gocl_pipe_commit(global void *p, uint side, ulong reservation) {
    global PipeEnd *end = &HEADER(p)->ends[side];
    ulong count = reservation >> 32;
    if ((long)reservation <= 0)
        return;
    ulong committed = atomic_fetch_add_explicit(&end->committed, count, memory_order_acq_rel) + count;
    if (committed != atomic_load_explicit(&end->reserved, memory_order_relaxed))
        return;
    ulong published = atomic_fetch_max_explicit(&end->published, committed, memory_order_relaxed);
    if (published < committed)
        atomic_fetch_add_explicit(&HEADER(p)->ends[!side].available, committed - published, memory_order_release);
}

// Reads or writes a packet of a reservation.
int __gocl_pipe_move(global void *p, uint side, ulong reservation, uint index, generic void *packet, uint size, uint align) {
    if ((long)reservation <= 0 || index >= reservation >> 32 || size > HEADER(p)->packet_size)
        return -1;
    uint capacity = HEADER(p)->capacity, place = (uint)reservation + index;
    global uchar *slot = (global uchar *)(HEADER(p) + 1) + (ulong)(place < capacity ? place : place - capacity) * size;
    if (side == 0)
        copy_bytes(slot, packet, size, align);
    else
        copy_bytes(packet, slot, size, align);
    return 0;
}

// Reads or writes the next packet.
int __gocl_pipe_move_one(global void *p, uint side, generic void *packet, uint size, uint align) {
    ulong reservation = size > HEADER(p)->packet_size ? 0 : __gocl_pipe_reserve(p, side, 1u);
    int result = __gocl_pipe_move(p, side, reservation, 0u, packet, size, align);
    __gocl_pipe_commit(p, side, reservation);
    return result;
}

ulong __gocl_pipe_work_group_reserve(global void *p, uint side, uint count) {
    ulong reservation = get_local_linear_id() == 0 ? __gocl_pipe_reserve(p, side, count) : 0;
    work_group_barrier(CLK_GLOBAL_MEM_FENCE);
    return work_group_broadcast(reservation, 0ul, 0ul, 0ul);
}

void __gocl_pipe_work_group_commit(global void *p, uint side, ulong reservation) {
    work_group_barrier(CLK_GLOBAL_MEM_FENCE);
    if (get_local_linear_id() == 0)
        __gocl_pipe_commit(p, side, reservation);
}

ulong __gocl_pipe_sub_group_reserve(global void *p, uint side, uint count) {
    ulong reservation = get_sub_group_local_id() == 0 ? __gocl_pipe_reserve(p, side, count) : 0;
    sub_group_barrier(CLK_GLOBAL_MEM_FENCE);
    return sub_group_broadcast(reservation, 0u);
}

void __gocl_pipe_sub_group_commit(global void *p, uint side, ulong reservation) {
    sub_group_barrier(CLK_GLOBAL_MEM_FENCE);
    if (get_sub_group_local_id() == 0)
        __gocl_pipe_commit(p, side, reservation);
}

uint __gocl_pipe_packets(global void *p) {
    ulong read = atomic_load_explicit(&HEADER(p)->ends[1].committed, memory_order_acquire);
    return min(atomic_load_explicit(&HEADER(p)->ends[0].committed, memory_order_relaxed) - read, (ulong)HEADER(p)->capacity);
}

uint __gocl_pipe_capacity(global void *p) { return HEADER(p)->capacity; }

// Serves reservations and events. Other compilers write all ones for a null one.
bool __gocl_is_valid(ulong handle) { return (long)handle > 0; }
