#include "history/access.h"

/* Sets all that two repeats need not share. */
static void take_occasion(struct access *access, const struct touch *touch)
{
    access->command = command_share(touch->command);
    access->span.position = touch->command->place.at;
    access->place = touch->place;
    access->argument = touch->argument;
    access->has_fallen_back = false;
}

struct access *access_new(const struct touch *touch, bool needs_footprint)
{
    const struct region *region = &touch->region;
    struct access *access = freelist_take(sizeof *access);
    access->span.first = region->start;
    access->span.end = region->stride_count ? region_end(region) : region->start + region->size;
    access->memory = memory_share(touch->memory);
    access->replaced[0] = access->replaced[1] = NULL;
    access->strided = NULL;
    if (region->stride_count) {
        access->strided = NEW(struct strided);
        access->strided->region = *region;
    }
    access->doubt = touch->doubt;
    access->use = (uint8_t)touch->use;
    access->needs_footprint = needs_footprint;
    access->is_indexed = false;
    take_occasion(access, touch);
    return access;
}

static void drop_replaced(struct access *access)
{
    command_drop(access->replaced[0]);
    command_drop(access->replaced[1]);
    access->replaced[0] = access->replaced[1] = NULL;
}

/* Failures come singly, or in a run up to the latest command; so the oldest that may still be
 * pending stays as well. Only a command with an event can be seen to fail. */
static void note_replaced(struct access *access, struct command *command)
{
    struct command **latest = &access->replaced[0], **oldest = &access->replaced[1];
    if (!command || command->is_void || command == access->command || !access->command->has_event)
        return;
    if (*latest && (!*oldest || (*oldest)->is_void || command_has_completed(*latest))) {
        command_drop(*oldest);
        *oldest = *latest;
    } else {
        command_drop(*latest);
    }
    *latest = command_share(command);
}

void access_renew(struct access *access, const struct touch *repeat)
{
    INVARIANT(!access->is_indexed && access->span.position <= repeat->command->place.at);
    struct command *earlier = access->command;
    take_occasion(access, repeat);
    if (access->command->has_event)
        note_replaced(access, earlier);
    else if (access->replaced[0])
        drop_replaced(access);
    command_drop(earlier);
}

void access_inherit(struct access *access, const struct access *other)
{
    note_replaced(access, other->replaced[1]);
    note_replaced(access, other->replaced[0]);
    note_replaced(access, other->command);
}

void access_fall_back(struct access *access)
{
    while (access->command->is_void && access->replaced[0]) {
        command_drop(access->command);
        access->command = access->replaced[0];
        access->replaced[0] = access->replaced[1];
        access->replaced[1] = NULL;
        access->has_fallen_back = true;
    }
}

void access_free(struct access *access)
{
    if (access->replaced[0])
        drop_replaced(access);
    command_drop(access->command);
    memory_drop(access->memory);
    if (access->strided)
        free(access->strided);
    freelist_give(access, sizeof *access);
}

size_t access_weight(const struct access *access)
{
    const struct launch *launch = access->command->launch;
    size_t command = sizeof *access->command + (launch ? launch->weight : 0);
    return sizeof *access + (access->replaced[0] ? 3 * command : command) +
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
        touch->region = access->strided->region;
    } else {
        touch->region.start = access->span.first;
        touch->region.size = access->span.end - access->span.first;
        touch->region.stride_count = 0;
    }
}

static inline bool looks_alike(const struct access *access, const struct touch *touch)
{
    const struct region *own = access->strided ? &access->strided->region : NULL,
                        *region = &touch->region;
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

/* Its own data can say which bytes it touches, so it stands for no other launch. */
static bool has_own_data(const struct command *command)
{
    return command->capture && command->launch &&
           kernel_summary(command->launch->code)->is_steered_by_data;
}

bool access_is_repeat(const struct access *access, const struct touch *touch, bool needs_footprint)
{
    if (access->needs_footprint != needs_footprint || !looks_alike(access, touch))
        return false;
    if ((needs_footprint || touch->doubt) && access->command != touch->command &&
        (has_own_data(access->command) || has_own_data(touch->command)))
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
