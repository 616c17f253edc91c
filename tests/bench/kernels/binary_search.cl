// The lower bound of each key in a sorted array.
__kernel void binary_search(__global const uint *sorted, uint n, __global const uint *keys, __global uint *places)
{
    const uint key = keys[get_global_id(0)];
    uint low = 0, high = n;
    while (low < high) {
        uint middle = low + (high - low) / 2;
        if (sorted[middle] < key)
            low = middle + 1;
        else
            high = middle;
    }
    places[get_global_id(0)] = low;
}
