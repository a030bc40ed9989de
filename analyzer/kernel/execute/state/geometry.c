#include "kernel/execute/state/geometry.h"

#include "kernel/execute/state/stop.h"

enum { MAX_GROUP = 1 << 16, MAX_GUESSED_GROUP = 64, GUESSED_SUB_GROUP = 16 };

/* Any size that divides the range is one that the driver might have chosen. */
static uint64_t guess_size(uint64_t global, uint64_t room)
{
    while (global % room)
        room--;
    return room;
}

static void plan_sub_groups(struct run *run)
{
    uint64_t size = run->program->required_sub_group_size ? run->program->required_sub_group_size
                                                          : run->launch->sub_group_size;
    run->is_size_guessed |= !size && run->program->sees_sub_groups;
    run->shape.sub_group_size = size ? size : GUESSED_SUB_GROUP;
}

bool geometry_plan(struct run *run)
{
    const struct trace_geometry *geometry = &run->launch->geometry;
    struct run_group *shape = &run->shape;
    shape->dimensions = geometry->dimensions;
    run->group_count = run->group_capacity = 1;
    uint64_t items = 1;
    for (unsigned axis = 0; axis < RUN_AXES; axis++) {
        bool is_used = axis < geometry->dimensions && axis < 3;
        uint64_t global = is_used ? geometry->global[axis] : 1;
        uint64_t local = is_used ? geometry->local[axis] : 1;
        if (!local)
            local = run->program->required_size[axis];
        if (!local) {
            local = guess_size(global, MAX_GUESSED_GROUP / run->group_capacity ?: 1);
            run->is_size_guessed = run->program->sees_groups;
        }
        shape->global_offset[axis] = is_used ? geometry->offset[axis] : 0;
        shape->global_size[axis] = global;
        shape->size[axis] = shape->enqueued_size[axis] = local;
        shape->group_count[axis] = global / local + (global % local != 0);
        if (local > MAX_GROUP || (run->group_capacity *= local) > MAX_GROUP ||
            __builtin_mul_overflow(run->group_count, shape->group_count[axis], &run->group_count) ||
            __builtin_mul_overflow(run->group_count, run->group_capacity, &items))
            return stop_explained(run, STOP_UNCHECKED, "check a smaller launch",
                                  "the launch has over %d work-items in a group, or 2^64 in all",
                                  MAX_GROUP);
    }
    plan_sub_groups(run);
    return true;
}

void geometry_place_group(const struct run *run, uint64_t number, struct run_group *group)
{
    group->first_item = number * run->group_capacity;
    group->item_count = 1;
    for (unsigned axis = 0; axis < 3; axis++) {
        group->id[axis] = number % group->group_count[axis];
        number /= group->group_count[axis];
        uint64_t full = group->enqueued_size[axis], first = group->id[axis] * full;
        uint64_t left = group->global_size[axis] - first;
        group->size[axis] = left < full ? left : full;
        group->first_global_id[axis] = group->global_offset[axis] + first;
        group->next_local_id[axis] = 0;
        group->item_count *= (uint32_t)group->size[axis];
    }
}

void geometry_identify(const struct run *run, uint64_t item, struct execute_event *event)
{
    struct run_group group = run->shape;
    geometry_place_group(run, item / run->group_capacity, &group);
    uint64_t index = item % run->group_capacity;
    for (unsigned axis = 0; axis < 3; axis++) {
        event->group_id[axis] = group.id[axis];
        event->local_id[axis] = index % group.size[axis];
        event->global_id[axis] = group.first_global_id[axis] + event->local_id[axis];
        index /= group.size[axis];
    }
}
