// The work-item functions that follow from the IR's queries.

size_t get_global_linear_id(void) {
    size_t id = get_global_id(2) - get_global_offset(2);
    id = id * get_global_size(1) + (get_global_id(1) - get_global_offset(1));
    return id * get_global_size(0) + (get_global_id(0) - get_global_offset(0));
}

static int linear_item(int x, int y, int z) { return (z * (int)get_local_size(1) + y) * (int)get_local_size(0) + x; }

size_t get_local_linear_id(void) { return linear_item(get_local_id(0), get_local_id(1), get_local_id(2)); }

static uint group_items(void) { return (uint)get_local_size(0) * (uint)get_local_size(1) * (uint)get_local_size(2); }

uint get_sub_group_id(void) {
    // Without the lane, the CPU's vectoriser sees that all lanes agree.
    int first = (int)get_local_linear_id() - (GOCL_CPU ? (int)get_sub_group_local_id() : 0);
    return (uint)first / GOCL_SUB_GROUP_SIZE;
}

uint get_num_sub_groups(void) { return (group_items() + GOCL_SUB_GROUP_SIZE - 1) / GOCL_SUB_GROUP_SIZE; }

uint get_enqueued_num_sub_groups(void) {
    uint items = get_enqueued_local_size(0) * get_enqueued_local_size(1) * get_enqueued_local_size(2);
    return (items + GOCL_SUB_GROUP_SIZE - 1) / GOCL_SUB_GROUP_SIZE;
}

uint get_sub_group_size(void) {
    // The test of the group's size folds away where that size is known.
    uint items = group_items(), rest = items % GOCL_SUB_GROUP_SIZE;
    return (rest != 0) & ((uint)get_local_linear_id() >= items - rest) ? rest : GOCL_SUB_GROUP_SIZE;
}
