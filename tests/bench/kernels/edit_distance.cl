// Dynamic programming in a private array: each word's distance from one query.
#define MAX_LENGTH 32

__kernel void edit_distance(__global const char *words, __global const uchar *lengths, __constant char *query,
                            int query_length, __global int *distances)
{
    const int id = get_global_id(0);
    __global const char *word = words + id * MAX_LENGTH;
    int row[MAX_LENGTH + 1];
    for (int j = 0; j <= query_length; j++)
        row[j] = j;
    for (int i = 0; i < lengths[id]; i++) {
        const char letter = word[i];
        int diagonal = row[0];
        row[0] = i + 1;
        for (int j = 1; j <= query_length; j++) {
            int best = min(min(row[j], row[j - 1]) + 1, diagonal + (letter != query[j - 1]));
            diagonal = row[j];
            row[j] = best;
        }
    }
    distances[id] = row[query_length];
}
