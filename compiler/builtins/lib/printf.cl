// The loops of printf. Package printf describes the buffer.

// Reserves size bytes and returns their offset, or -1 if they do not fit.
long __gocl_printf_claim(global ulong *header, ulong size) {
    ulong room = header[1];
#if GOCL_INTEL
    // Some of those GPUs have no 64-bit atomics. The count stops once the buffer is full, long before it could wrap.
    volatile global uint *count = (volatile global uint *)header;
    if (*count >= room)
        return -1;
    ulong used = atomic_add(count, (uint)size);
#else
    ulong used = atom_add(header, size);
#endif
    if (used + size <= room)
        return used;
    if (used < room)
        header[2 + used / 8] = ULONG_MAX;
    return -1;
}

// Returns the letter of the conversion that takes an argument, counting from 1.
static char conversion_of(generic const char *format, int argument) {
    bool inside = false;
    for (char c; (c = *format++) != 0;) {
        if (c == '%') {
            inside = !inside;
        } else if (inside) {
            // Of the letters, h, j, l, t, v and z only modify.
            bool converts = (uint)((c | 0x20) - 'a') < 26 && !(0x2280a80 >> ((c | 0x20) - 'a') & 1);
            if ((converts || c == '*') && --argument == 0)
                return c;
            inside = !converts;
        }
    }
    return 0;
}

// Returns the length of an argument that is printed as a string, or else -1.
// The format itself is argument 0.
long __gocl_printf_length(generic const char *format, int argument, generic const char *text) {
    if (!text || (argument != 0 && conversion_of(format, argument) != 's'))
        return -1;
    long size = 0;
    while (text[size])
        size++;
    return size;
}
