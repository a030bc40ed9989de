#include "kernel/checks/groups.h"

bool grid_is_open(const struct grid *grid)
{
    return grid->is_open[0] || grid->is_open[1] || grid->is_open[2];
}

uint64_t grid_group_size(const struct grid *grid, const uint64_t group[3])
{
    return grid_local_size(grid, 0, group[0]) * grid_local_size(grid, 1, group[1]) *
           grid_local_size(grid, 2, group[2]);
}

struct box grid_item(const struct grid *grid, const uint64_t group[3], uint64_t index)
{
    struct box item = {0};
    for (unsigned d = 0; d < 3; d++) {
        uint64_t size = grid_local_size(grid, d, group[d]);
        item.origin[GROUP_IDS + d] = group[d];
        item.origin[d] = index % size;
        index /= size;
    }
    return item;
}

uint64_t grid_group_count(const struct grid *grid)
{
    return grid->groups[0] * grid->groups[1] * grid->groups[2];
}

struct group grid_group(const struct grid *grid, uint64_t index)
{
    uint64_t row = index / grid->groups[0];
    return (struct group){{index % grid->groups[0], row % grid->groups[1], row / grid->groups[1]}};
}

struct group box_first_group(const struct box *box)
{
    const uint64_t *id = box->origin + GROUP_IDS;
    return (struct group){{id[0], id[1], id[2]}};
}

struct region box_ids(const struct box *box, unsigned id)
{
    struct region ids = {.start = box->origin[id], .size = 1};
    for (uint32_t axis = 0; axis < box->axis_count; axis++)
        if (box->axes[axis].id == id && ids.stride_count < REGION_MAX_STRIDES)
            ids.strides[ids.stride_count++] =
                (struct region_stride){box->axes[axis].step, box->axes[axis].count};
    region_normalize(&ids);
    return ids;
}
