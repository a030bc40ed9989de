/* The groups of a launch, taken one at a time. */
#ifndef CLRACE_KERNEL_CHECKS_GROUPS_H
#define CLRACE_KERNEL_CHECKS_GROUPS_H

#include "kernel/run/box.h"

/* Work-items past this many are not followed one at a time. */
enum { MAX_GROUP_SIZE = 8192 };

struct group {
    uint64_t id[3];
};

static inline uint64_t grid_group_count(const struct grid *grid)
{
    return grid->groups[0] * grid->groups[1] * grid->groups[2];
}

/* The group with this linear id. */
static inline struct group grid_group(const struct grid *grid, uint64_t index)
{
    uint64_t row = index / grid->groups[0];
    return (struct group){{index % grid->groups[0], row % grid->groups[1], row / grid->groups[1]}};
}

static inline struct group box_first_group(const struct box *box)
{
    const uint64_t *id = box->origin + GROUP_IDS;
    return (struct group){{id[0], id[1], id[2]}};
}

#endif
