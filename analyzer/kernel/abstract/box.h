/* The shape of a launch, and regular sets of its work-items. */
#ifndef CLRACE_KERNEL_ABSTRACT_BOX_H
#define CLRACE_KERNEL_ABSTRACT_BOX_H

#include "base/region.h"
#include "kernel/ir/ir.h"
#include "kernel/ir/launch.h"

enum { AXES = 8, GROUP_IDS = 3, IDS = 6, MOVING_ID = IDS, GRID_MAX_BOXES = 8 };

struct grid {
    uint32_t dimensions;
    uint64_t offset[3], global[3], local[3], groups[3];
    /* The driver picks the local size, so `local` is only a way to count the work-items. */
    bool is_open[3];
};

/* Ids 0 to 2 are local and 3 to 5 are group ids. Each axis adds step * t to one id, for every
 * t < count. An id with several axes makes division and remainder linear. MOVING_ID is an
 * input of the launch that takes many values at once: see kernel/shift.h. */
struct box {
    uint64_t origin[IDS + 1];
    uint32_t axis_count;
    struct axis {
        uint64_t count, step;
        uint32_t id;
    } axes[AXES];
};

/* Cuts an axis before `at`, or factors it into an axis of that count and one of the multiples. */
struct split {
    uint64_t at;
    uint8_t axis;
    bool factors;
};

/* False for a launch that is empty or beyond what any device runs. */
bool grid_from(struct grid *grid, const struct ir *ir, const struct trace_geometry *geometry);
void grid_set_local(struct grid *grid, unsigned dimension, uint64_t size);
/* Of the group with that id, which may be a smaller last one. */
uint64_t grid_local_size(const struct grid *grid, unsigned dimension, uint64_t group);
/* Covers the launch with boxes in each of which all groups have one size. */
size_t grid_boxes(const struct grid *grid, struct box boxes[GRID_MAX_BOXES]);

/* Gives the number of parts, 1 or 2. */
size_t box_split(const struct box *box, struct split split, struct box parts[2]);
/* Halves the longest of the axes in a mask. */
struct split box_halve(const struct box *box, unsigned axes);

#endif
