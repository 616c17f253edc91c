// What a checked kernel calls. state.go explains the types. Each function takes the state and the linear local id.

typedef struct { ulong base, stride, size; uint margin, flags; } Object;
enum { READ_ONLY = 1, WATCHED = 2 };
enum { SOUND, OUTSIDE, FORBIDDEN, MISALIGNED };
enum { VERDICT_SHIFT = 10, SITE_SHIFT = 12, NOWHERE_BYTES = 128, UNWRITTEN = 1 };

typedef struct {
    global ulong2 *log;
    volatile uint count, limit, waiting;
    uint object_count;
    global Object *objects;
    global uint *sorted;
    ulong sorted_count, arena, arena_bytes, frames, frame_bytes, frame_count, nowhere;
} State;

#define OWN global State *s, uint item
#define RARELY(condition) __builtin_expect(condition, 0)

uint own_item(OWN) { return (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0); }

ulong base_of(OWN, uint object) { return s->objects[object].base + item * s->objects[object].stride; }

void set_base(OWN, uint object, ulong base) { s->objects[object].base = base; }

// The log

static void append(OWN, uint site, uint verdict, ulong address, uint extra) {
    uint place = atomic_inc(&s->count);
    s->log[place] = (ulong2)(address, upsample(extra, site << SITE_SHIFT | verdict << VERDICT_SHIFT | item));
}

void note(OWN, uint site) { append(s, item, site, SOUND, 0, 0); }

// Between two calls of this, a gang passes each site at most once.
void make_room(OWN) {
    if (RARELY(s->count > s->limit | s->waiting)) { // another gang may have given way while it waited
        mem_fence(CLK_GLOBAL_MEM_FENCE);
        s->waiting = 1;
        while (s->waiting)
            continue;
        mem_fence(CLK_GLOBAL_MEM_FENCE);
    }
}

// Bounds

static uint find_object(OWN, ulong address) {
    if (address - s->frames < s->frame_count * s->frame_bytes)
        address -= item * s->frame_bytes;
    uint first = 0;
    for (uint count = s->sorted_count; count > 1; count -= count / 2)
        first += s->objects[s->sorted[first + count / 2]].base <= address ? count / 2 : 0;
    global Object *found = s->objects + s->sorted[first];
    return address - found->base < found->size + found->margin ? s->sorted[first] : 0;
}

static ulong nowhere(OWN, bool writes) { return s->nowhere + (writes ? NOWHERE_BYTES : 0); }

// Returns the address to use. The caller knows some accesses not to be shared, and may have refused one already.
ulong admit(OWN, uint site, uint object, ulong address, ulong size, uint align, bool writes, bool shared, uint extra, bool allowed) {
    if (object == 0)
        object = find_object(s, item, address);
    ulong offset = address - base_of(s, item, object), room = s->objects[object].size;
    uint flags = s->objects[object].flags, verdict = address & align - 1 ? MISALIGNED : SOUND;
    verdict = writes & (flags & READ_ONLY) != 0 ? FORBIDDEN : verdict;
    verdict = offset > room | size > room - offset ? OUTSIDE : verdict;
    if (allowed & size != 0 & (verdict != SOUND | shared & (flags & WATCHED) != 0))
        append(s, item, site, verdict, address, verdict != SOUND ? object : extra);
    return verdict != SOUND | !allowed ? nowhere(s, item, writes) : address;
}

// Returns whether an index keeps within its array, which is a part of the object. Outside that, admit has more to say.
bool admit_index(OWN, uint site, uint object, ulong address, ulong index, ulong length) {
    if (RARELY(index >= length)) {
        object = object != 0 ? object : find_object(s, item, address);
        if (address - base_of(s, item, object) < s->objects[object].size) {
            append(s, item, site, SOUND, index, object);
            return false;
        }
    }
    return true;
}

// Shadows

static bool in_arena(OWN, ulong address) { return address - s->arena < s->arena_bytes; }

uint space_of(OWN, ulong address) {
    enum { PRIVATE, GLOBAL, CONSTANT, LOCAL };
    return address - s->frames < s->frame_count * s->frame_bytes ? PRIVATE : in_arena(s, item, address) ? LOCAL : GLOBAL;
}

ulong shadow_of(OWN, ulong address, bool writes) {
    return in_arena(s, item, address) ? address + s->arena_bytes : nowhere(s, item, writes);
}

ulong shadow_bytes(OWN, ulong address, ulong size) { return in_arena(s, item, address) ? size : 0; }

uint poison_of(OWN, uint site, uint object) { return site << SITE_SHIFT | (object < 1 << SITE_SHIFT ? object : 0); }

ulong shadow_of_pointer(OWN, uint object) { return (object & 0x7f) << 1 | (object >> 7 & 0x7f) << 9 | (object >> 14 & 0x7f) << 17; }

uint object_in_shadow(OWN, ulong shadow) {
    uint bits = shadow, object = bits >> 1 & 0x7f | (bits >> 9 & 0x7f) << 7 | (bits >> 17 & 0x7f) << 14;
    return object < s->object_count ? object : 0;
}

void use(OWN, uint site, uint poison) {
    if (RARELY(poison != 0))
        append(s, item, site, SOUND, 0, poison);
}

// Tells global memory by its address, since the pointer may be generic.
void use_if_global(OWN, uint site, ulong address, uint poison) {
    use(s, item, site, in_arena(s, item, address) | address == nowhere(s, item, true) ? 0 : poison);
}

// Returns whether anything unwritten was copied.
bool copy_shadow(OWN, ulong to, ulong from, ulong size) {
    bool keeps = in_arena(s, item, to), has = in_arena(s, item, from);
    uchar all = 0;
    for (ulong i = 0; i < size & (keeps | has); i++) {
        uchar shadow = has ? *(global uchar *)(from + s->arena_bytes + i) : 0;
        all |= shadow;
        if (keeps)
            *(global uchar *)(to + s->arena_bytes + i) = shadow;
    }
    return all & UNWRITTEN;
}
