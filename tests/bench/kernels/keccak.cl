// The permutation of SHA-3 on a header and a nonce, as miners run it.
__constant uint turns[24] = {1, 3, 6, 10, 15, 21, 28, 36, 45, 55, 2, 14, 27, 41, 56, 8, 25, 43, 62, 18, 39, 61, 20, 44};
__constant uint places[24] = {10, 7, 11, 17, 18, 3, 5, 16, 8, 21, 24, 4, 15, 23, 19, 13, 12, 2, 20, 14, 22, 9, 6, 1};

void permute(ulong *state, __constant ulong *constants)
{
    for (int round = 0; round < 24; round++) {
        ulong column[5];
        for (int x = 0; x < 5; x++)
            column[x] = state[x] ^ state[x + 5] ^ state[x + 10] ^ state[x + 15] ^ state[x + 20];
        for (int x = 0; x < 5; x++) {
            ulong mixed = column[(x + 4) % 5] ^ rotate(column[(x + 1) % 5], 1UL);
            for (int y = 0; y < 25; y += 5)
                state[y + x] ^= mixed;
        }
        ulong moving = state[1];
#pragma unroll
        for (int i = 0; i < 24; i++) {
            ulong displaced = state[places[i]];
            state[places[i]] = rotate(moving, (ulong)turns[i]);
            moving = displaced;
        }
        for (int y = 0; y < 25; y += 5) {
            for (int x = 0; x < 5; x++)
                column[x] = state[y + x];
            for (int x = 0; x < 5; x++)
                state[y + x] ^= ~column[(x + 1) % 5] & column[(x + 2) % 5];
        }
        state[0] ^= constants[round];
    }
}

__kernel void keccak(__constant ulong *header, __constant ulong *constants, __global ulong *digests)
{
    ulong state[25] = {0};
    for (int i = 0; i < 4; i++)
        state[i] = header[i];
    state[4] = get_global_id(0);
    state[5] = 1;
    state[16] = 0x8000000000000000UL;
    permute(state, constants);
    digests[get_global_id(0)] = as_ulong(as_uchar8(state[0]).s76543210);
}
