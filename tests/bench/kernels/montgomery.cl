// Repeated squaring of 256-bit numbers modulo a prime, as elliptic curves and proof systems need it.
#define LIMBS 8

typedef struct {
    uint limb[LIMBS];
} Number;

uint multiply_add(uint a, uint b, uint c, uint *carry)
{
    ulong wide = (ulong)a * b + c + *carry;
    *carry = wide >> 32;
    return (uint)wide;
}

bool at_least(Number a, Number b)
{
    for (int i = LIMBS - 1; i >= 0; i--)
        if (a.limb[i] != b.limb[i])
            return a.limb[i] > b.limb[i];
    return true;
}

Number subtract(Number a, Number b)
{
    long borrow = 0;
    for (int i = 0; i < LIMBS; i++) {
        borrow += (long)a.limb[i] - b.limb[i];
        a.limb[i] = (uint)borrow;
        borrow >>= 32;
    }
    return a;
}

Number multiply(Number a, Number b, Number prime, uint inverse)
{
    uint t[LIMBS + 1] = {0};
    for (int i = 0; i < LIMBS; i++) {
        uint carry = 0;
        for (int j = 0; j < LIMBS; j++)
            t[j] = multiply_add(a.limb[j], b.limb[i], t[j], &carry);
        ulong top = (ulong)t[LIMBS] + carry;
        uint m = t[0] * inverse;
        carry = 0;
        multiply_add(m, prime.limb[0], t[0], &carry);
        for (int j = 1; j < LIMBS; j++)
            t[j - 1] = multiply_add(m, prime.limb[j], t[j], &carry);
        top += carry;
        t[LIMBS - 1] = (uint)top;
        t[LIMBS] = top >> 32;
    }
    Number product;
    for (int i = 0; i < LIMBS; i++)
        product.limb[i] = t[i];
    return t[LIMBS] || at_least(product, prime) ? subtract(product, prime) : product;
}

__kernel void montgomery(__global const Number *in, __global Number *out, const Number prime, const uint inverse, const int squarings)
{
    Number x = in[get_global_id(0)];
    for (int i = 0; i < squarings; i++)
        x = multiply(x, x, prime, inverse);
    out[get_global_id(0)] = x;
}
