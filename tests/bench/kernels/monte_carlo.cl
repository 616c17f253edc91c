// Random walks of a price, in double precision.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

double next_uniform(uint *state)
{
    uint x = *state;
    x ^= x << 13;
    x ^= x >> 17;
    x ^= x << 5;
    *state = x;
    return (x + 0.5) / 4294967296.0;
}

__kernel void monte_carlo(__global const uint *seeds, __global double *payoffs, int steps, double drift, double volatility)
{
    uint state = seeds[get_global_id(0)] | 1;
    double price = 100.0, total = 0.0;
    for (int i = 0; i < steps; i++) {
        double radius = sqrt(-2.0 * log(next_uniform(&state)));
        double gaussian = radius * cos(2.0 * M_PI * next_uniform(&state));
        price *= exp(drift + volatility * gaussian);
        total += price;
    }
    payoffs[get_global_id(0)] = fmax(total / steps - 95.0, 0.0);
}
