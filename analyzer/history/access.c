#include "history/access.h"

/* Sets all that two repeats need not share. */
static void take_occasion(struct access *access, const struct touch *touch)
{
    access->command = command_share(touch->command);
    access->span.position = touch->command->place.at;
    access->place = touch->place;
    access->argument = touch->argument;
}

struct access *access_new(const struct touch *touch, bool needs_footprint)
{
    const struct region *region = &touch->region;
    struct access *access = freelist_take(sizeof *access);
    access->span.first = region->start;
    access->span.end = region->stride_count ? region_end(region) : region->start + region->size;
    access->memory = memory_share(touch->memory);
    access->strided = region->stride_count ? alloc_copy(region, sizeof *region) : NULL;
    access->doubt = touch->doubt;
    access->use = (uint8_t)touch->use;
    access->needs_footprint = needs_footprint;
    access->is_indexed = false;
    take_occasion(access, touch);
    return access;
}

void access_renew(struct access *access, const struct touch *repeat)
{
    struct command *earlier = access->command;
    take_occasion(access, repeat);
    command_drop(earlier);
}

void access_free(struct access *access)
{
    command_drop(access->command);
    memory_drop(access->memory);
    if (access->strided)
        free(access->strided);
    freelist_give(access, sizeof *access);
}

size_t access_weight(const struct access *access)
{
    const struct launch *launch = access->command->launch;
    return sizeof *access + sizeof *access->command + (launch ? launch->weight : 0) +
           (access->strided ? sizeof *access->strided : 0);
}

void access_read(const struct access *access, struct touch *touch)
{
    touch->command = access->command;
    touch->memory = access->memory;
    touch->use = access->use;
    touch->argument = access->argument;
    touch->doubt = access->doubt;
    touch->place = access->place;
    if (access->strided) {
        touch->region = *access->strided;
    } else {
        touch->region.start = access->span.first;
        touch->region.size = access->span.end - access->span.first;
        touch->region.stride_count = 0;
    }
}

static inline bool looks_alike(const struct access *access, const struct touch *touch)
{
    const struct region *own = access->strided, *region = &touch->region;
    if (access->span.first != region->start || access->use != touch->use ||
        access->memory != touch->memory || access->doubt != touch->doubt || !touch->command ||
        access->command->site.stack != touch->command->site.stack ||
        access->command->recorded_stack != touch->command->recorded_stack ||
        access->command->kind != touch->command->kind)
        return false;
    if (!own)
        return region->stride_count == 0 && access->span.end == region->start + region->size;
    return region_equals(own, region);
}

bool access_is_repeat(const struct access *access, const struct touch *touch, bool needs_footprint)
{
    if (access->needs_footprint != needs_footprint || !looks_alike(access, touch))
        return false;
    return !needs_footprint || (access->argument == touch->argument &&
                                launch_footprints_key(access->command->launch) ==
                                    launch_footprints_key(touch->command->launch));
}

bool access_yields_to(const struct access *access, const struct touch *touch, bool needs_footprint)
{
    const struct command *later = touch->command;
    return access_is_repeat(access, touch, needs_footprint) &&
           access->span.position <= later->place.at && (later->is_in_order || !later->has_event) &&
           later->kind != TRACE_MAP;
}
