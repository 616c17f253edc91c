// One pass of a bitonic sort in global memory.
__kernel void bitonic(__global uint *keys, const uint run, const uint distance)
{
    uint i = get_global_id(0);
    uint partner = i ^ distance;
    if (partner > i) {
        uint mine = keys[i], theirs = keys[partner];
        bool ascending = (i & run) == 0;
        if ((mine > theirs) == ascending) {
            keys[i] = theirs;
            keys[partner] = mine;
        }
    }
}
