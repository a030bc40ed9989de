/* The groups and work-items of a launch, taken one at a time. */
#ifndef CLRACE_KERNEL_CHECKS_GROUPS_H
#define CLRACE_KERNEL_CHECKS_GROUPS_H

#include "kernel/abstract/box.h"

/* Work-items past this many are not followed one at a time. */
enum { MAX_GROUP_SIZE = 8192 };

struct group {
    uint64_t id[3];
};

bool grid_is_open(const struct grid *grid);
uint64_t grid_group_count(const struct grid *grid);
/* The group with this linear id. */
struct group grid_group(const struct grid *grid, uint64_t index);
uint64_t grid_group_size(const struct grid *grid, const uint64_t group[3]);
/* The box of one work-item: that with this linear local id in this group. */
struct box grid_item(const struct grid *grid, const uint64_t group[3], uint64_t index);

struct group box_first_group(const struct box *box);
/* The values that one id takes. */
struct region box_ids(const struct box *box, unsigned id);

#endif
