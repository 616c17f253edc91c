// One round of Bellman-Ford over a list of edges, which also counts the edges that help.
typedef struct {
    uint from, to;
    ushort weight, flags;
} Edge;

#define CLOSED 0x8000

__kernel void shortest_paths(__global const Edge *edges, const uint count, __global const uint *distance,
                             volatile __global uint *improved, volatile __global uint *changes)
{
    for (size_t i = get_global_id(0); i < count; i += get_global_size(0)) {
        Edge e = edges[i];
        if (e.flags & CLOSED)
            continue;
        uint through = add_sat(distance[e.from], (uint)e.weight);
        if (through < distance[e.to]) {
            atomic_min(&improved[e.to], through);
            atomic_inc(changes);
        }
    }
}
