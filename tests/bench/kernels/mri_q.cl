// The Fourier sum of an MRI reconstruction, from samples off the grid.
struct sample {
    float kx, ky, kz, magnitude;
};

__kernel void mri_q(int count, __constant struct sample *samples, __global const float *x, __global const float *y,
                    __global const float *z, __global float *real, __global float *imaginary)
{
    int i = get_group_id(0) * get_local_size(0) + get_local_id(0);
    float px = x[i], py = y[i], pz = z[i], re = 0.0f, im = 0.0f;
    for (int k = 0; k < count; k++) {
        float phase = 2.0f * M_PI_F * (samples[k].kx * px + samples[k].ky * py + samples[k].kz * pz);
        re += samples[k].magnitude * cos(phase);
        im += samples[k].magnitude * sin(phase);
    }
    real[i] = re;
    imaginary[i] = im;
}
