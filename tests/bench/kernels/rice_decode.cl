// A lossless audio decoder. An item reads the Rice codes of one frame, and undoes its prediction.
typedef struct {
    __global const uchar *next;
    ulong bits;
    int count;
} Reader;

void refill(Reader *r)
{
    while (r->count <= 48) {
        r->bits |= (ulong)*r->next++ << (56 - r->count);
        r->count += 8;
    }
}

uint take(Reader *r, int n)
{
    uint value = r->bits >> (64 - n);
    r->bits <<= n;
    r->count -= n;
    return value;
}

__kernel void rice_decode(__global const uchar *stream, int frame_bytes, __global short *samples, int frame_length)
{
    const size_t frame = get_global_id(0);
    Reader r = {stream + frame * frame_bytes, 0, 0};
    refill(&r);
    const int k = 1 + take(&r, 3);
    int last = 0, before = 0;
    for (int i = 0; i < frame_length; i++) {
        refill(&r);
        const int zeros = min((int)clz(r.bits), 15);
        take(&r, zeros + 1);
        const uint folded = zeros << k | take(&r, k);
        const int residual = folded >> 1 ^ -(folded & 1);
        const short sample = convert_short_sat(residual + ((3 * last - 2 * before) >> 1));
        samples[frame * frame_length + i] = sample;
        before = last;
        last = sample;
    }
}
