#include "kernel/checks/spots.h"

#include "base/invariant.h"
#include "kernel/checks/groups.h"

static struct spot *last_spot(struct kernel_hazard *hazard)
{
    INVARIANT(hazard->witness_count > 0);
    return &hazard->witnesses[hazard->witness_count - 1].spot;
}

static void set_shape(struct kernel_hazard *hazard, const struct grid *grid)
{
    hazard->shape.dimensions = grid->dimensions;
    for (unsigned d = 0; d < 3; d++) {
        hazard->shape.offset[d] = grid->offset[d];
        hazard->shape.global[d] = grid->global[d];
        hazard->shape.local[d] = grid_is_open(grid) ? 0 : grid->local[d];
    }
}

void spot_add_item(struct kernel_hazard *hazard, const struct grid *grid,
                   const struct execute_event *event, const char *deed)
{
    struct spot *spot = last_spot(hazard);
    INVARIANT(spot->item_count < COUNT_OF(spot->items));
    struct spot_item *item = &spot->items[spot->item_count++];
    memcpy(item->id, event->global_id, sizeof item->id);
    item->deed = deed;
    set_shape(hazard, grid);
}

void spot_set_group(struct kernel_hazard *hazard, const struct grid *grid,
                    const struct execute_event *event)
{
    if (grid_is_open(grid))
        return;
    struct spot *spot = last_spot(hazard);
    spot->is_of_group = true;
    memcpy(spot->group, event->group_id, sizeof spot->group);
    set_shape(hazard, grid);
}

void spot_set_actor(struct kernel_hazard *hazard, const struct grid *grid,
                    const struct execute_event *event)
{
    if (event_is_of_copy(event))
        spot_set_group(hazard, grid, event);
    else
        spot_add_item(hazard, grid, event, NULL);
}

void spot_set_bytes(struct kernel_hazard *hazard, const struct execute_target *target,
                    const struct execute_event *event)
{
    last_spot(hazard)->access = (struct spot_access){.object = name_target(target),
                                                     .offset = event->offset,
                                                     .size = event->size ? event->size : 1,
                                                     .object_size = target->size};
}

void spot_set_index(struct kernel_hazard *hazard, const struct execute_target *target,
                    const struct execute_event *event)
{
    last_spot(hazard)->access = (struct spot_access){.object = name_target(target),
                                                     .dimensions = 1,
                                                     .index = {event->offset},
                                                     .extent = {event->size}};
}

void spot_set_texel(struct kernel_hazard *hazard, const struct execute_target *target,
                    const struct execute_event *event, const struct kernel_image *image)
{
    struct spot_access *access = &last_spot(hazard)->access;
    access->object = name_target(target);
    access->dimensions = image->extent[2] == 1 && !event->texel[2] ? 2 : 3;
    for (unsigned d = 0; d < 3; d++) {
        access->index[d] = event->texel[d];
        access->extent[d] = image->extent[d];
    }
}
