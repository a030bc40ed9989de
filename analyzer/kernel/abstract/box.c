#include "kernel/abstract/box.h"

#include "base/invariant.h"

#define MAX_WORK_ITEMS (UINT64_C(1) << 48)

void grid_set_local(struct grid *grid, unsigned dimension, uint64_t size)
{
    grid->local[dimension] = size;
    grid->groups[dimension] = (grid->global[dimension] + size - 1) / size;
}

bool grid_from(struct grid *grid, const struct ir *ir, const struct trace_geometry *geometry)
{
    grid->dimensions = geometry->dimensions;
    uint64_t items = 1;
    for (unsigned d = 0; d < 3; d++) {
        bool is_used = d < geometry->dimensions;
        uint64_t global = grid->global[d] = is_used ? geometry->global[d] : 1;
        uint64_t local = is_used ? geometry->local[d] : 1;
        local = local ? local : ir->header.required_size[d];
        if (!global || local > MAX_WORK_ITEMS || __builtin_mul_overflow(items, global, &items))
            return false;
        grid->offset[d] = is_used ? geometry->offset[d] : 0;
        grid->is_open[d] = !local && global > 1;
        grid_set_local(grid, d, local ? local : global);
    }
    return items <= MAX_WORK_ITEMS && geometry->dimensions >= 1 && geometry->dimensions <= 3;
}

uint64_t grid_local_size(const struct grid *grid, unsigned dimension, uint64_t group)
{
    uint64_t left = grid->global[dimension] - group * grid->local[dimension];
    return left < grid->local[dimension] ? left : grid->local[dimension];
}

static void add_axis(struct box *box, unsigned id, uint64_t count, uint64_t step)
{
    INVARIANT(count <= 1 || box->axis_count < AXES);
    if (count > 1)
        box->axes[box->axis_count++] = (struct axis){count, step, id};
}

size_t grid_boxes(const struct grid *grid, struct box boxes[GRID_MAX_BOXES])
{
    size_t count = 1;
    boxes[0] = (struct box){0};
    for (unsigned d = 0; d < 3; d++) {
        uint64_t last = grid->groups[d] - 1, remainder = grid_local_size(grid, d, last);
        bool is_ragged = last && remainder < grid->local[d];
        for (size_t i = 0; i < count; i++) {
            if (is_ragged) {
                boxes[count + i] = boxes[i];
                boxes[count + i].origin[GROUP_IDS + d] = last;
                add_axis(&boxes[count + i], d, remainder, 1);
            }
            add_axis(&boxes[i], d, grid_local_size(grid, d, 0), 1);
            add_axis(&boxes[i], GROUP_IDS + d, grid->groups[d] - is_ragged, 1);
        }
        count <<= is_ragged;
    }
    return count;
}

static void set_count(struct box *box, unsigned axis, uint64_t count)
{
    box->axes[axis].count = count;
    if (count == 1)
        box->axes[axis] = box->axes[--box->axis_count];
}

size_t box_split(const struct box *box, struct split split, struct box parts[2])
{
    INVARIANT(split.axis < box->axis_count && split.at > 0 &&
              split.at < box->axes[split.axis].count);
    struct axis axis = box->axes[split.axis];
    uint64_t cut = split.factors ? axis.count - axis.count % split.at : split.at;
    parts[0] = parts[1] = *box;
    if (split.factors)
        add_axis(&parts[0], axis.id, cut / split.at, axis.step * split.at);
    set_count(&parts[0], split.axis, split.at);
    parts[1].origin[axis.id] += cut * axis.step;
    set_count(&parts[1], split.axis, axis.count - cut);
    return cut < axis.count ? 2 : 1;
}

struct split box_halve(const struct box *box, unsigned axes)
{
    INVARIANT(axes);
    uint8_t longest = (uint8_t)__builtin_ctz(axes);
    for (uint32_t axis = longest; axis < box->axis_count; axis++)
        if (axes >> axis & 1 && box->axes[axis].count > box->axes[longest].count)
            longest = (uint8_t)axis;
    return (struct split){box->axes[longest].count / 2, longest, false};
}
