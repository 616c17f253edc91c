// One level of a breadth-first search, with a flag for each node of the frontier.
typedef struct {
    int first_edge;
    int edge_count;
} Node;

__kernel void bfs(__global const Node *nodes, __global const int *edges, __global const char *frontier,
                  __global const char *visited, __global char *next, __global int *depth, const int level, const int count)
{
    int id = get_global_id(0);
    if (id >= count || !frontier[id])
        return;
    for (int e = nodes[id].first_edge; e < nodes[id].first_edge + nodes[id].edge_count; e++) {
        int other = edges[e];
        if (!visited[other]) {
            depth[other] = level + 1;
            next[other] = 1;
        }
    }
}
