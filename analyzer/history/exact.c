#include "history/exact.h"

enum { MAX_LAUNCHES = 64, MAX_SPANS = 1 << 20 };

/* One side of a comparison: exact spans, or else the touch as it is. */
struct exact_side {
    const struct touch *touch;
    unsigned use;
    const struct execute_spans *spans;
    const struct kernel_place *place;
};

static const struct exact_launch *find_launch(const struct exact_launches *launches,
                                              const struct command *command)
{
    for (size_t i = launches->list.count; i-- > 0;)
        if (launches->list.items[i].command == command)
            return &launches->list.items[i];
    return NULL;
}

bool exact_is_known(const struct exact_launches *launches, const struct command *command)
{
    return find_launch(launches, command);
}

static void drop_oldest(struct exact_launches *launches)
{
    struct exact_launch *oldest = launches->list.items;
    ARRAY_FOREACH (object, &oldest->objects)
        for (size_t use = 0; use < COUNT_OF(object->touched); use++)
            free((void *)object->touched[use].items);
    ARRAY_FREE(&oldest->objects);
    command_drop(oldest->command);
    launches->span_count -= oldest->span_count;
    memmove(oldest, oldest + 1, --launches->list.count * sizeof *oldest);
}

void exact_add(struct exact_launches *launches, struct command *command,
               const struct launch_data *data, const struct execute_footprint *footprints)
{
    struct exact_launch launch = {.command = command_share(command)};
    for (size_t i = 0; footprints && i < data->memories.count; i++) {
        struct exact_object object = {.memory = data->memories.items[i],
                                      .is_inexact = footprints[i].is_inexact};
        if (!launch_data_keeps_layout(object.memory))
            continue;
        for (size_t use = 0; use < COUNT_OF(object.touched); use++) {
            struct execute_spans spans = footprints[i].touched[use];
            object.touched[use] = (struct execute_spans){
                spans.count ? alloc_copy(spans.items, spans.count * sizeof *spans.items) : NULL,
                spans.count};
            object.places[use] = footprints[i].places[use];
            launch.span_count += spans.count;
        }
        ARRAY_PUSH(&launch.objects, object);
    }
    /* The one before stays, as it may be what this one is about to be compared with. */
    while (launches->list.count >= MAX_LAUNCHES ||
           (launches->list.count > 1 && launches->span_count + launch.span_count > MAX_SPANS))
        drop_oldest(launches);
    launches->span_count += launch.span_count;
    ARRAY_PUSH(&launches->list, launch);
}

static const struct exact_object *find_object(const struct exact_launches *launches,
                                              const struct touch *touch)
{
    const struct exact_launch *launch = touch->doubt && !touch->command->has_raced_data
                                            ? find_launch(launches, touch->command)
                                            : NULL;
    for (size_t i = 0; launch && i < launch->objects.count; i++)
        if (launch->objects.items[i].memory == touch->memory)
            return &launch->objects.items[i];
    return NULL;
}

/* What a launch reaches through pointers in memory is one touch for all its uses. */
static unsigned uses_of(const struct exact_object *object, const struct touch *touch)
{
    return object && touch->argument == NO_ARGUMENT ? USES_READING | USES_WRITING : touch->use;
}

static struct exact_side side_of(const struct exact_object *object, const struct touch *touch,
                                 unsigned use)
{
    int index = __builtin_ctz(use);
    return (struct exact_side){touch, use, object ? &object->touched[index] : NULL,
                               object ? object->places[index] : NULL};
}

static size_t count_parts(const struct exact_side *side)
{
    return side->spans ? side->spans->count : 1;
}

static struct touch part_of(const struct exact_side *side, size_t index)
{
    struct touch part = *side->touch;
    if (!side->spans)
        return part;
    const struct execute_span *span = &side->spans->items[index];
    part.region = (struct region){part.memory->offset + span->start,
                                  span->size,
                                  span->count > 1,
                                  {{span->stride, span->count}}};
    region_normalize(&part.region);
    part.use = side->use;
    if (!kernel_summary(part.command->launch->code)->is_steered_inexactly)
        part.doubt = NULL;
    part.place = part.place ? part.place : side->place;
    return part;
}

static struct meeting meet_sides(const struct exact_side sides[2], struct touch parts[2])
{
    for (size_t at[] = {0, 0}; at[0] < count_parts(&sides[0]) && at[1] < count_parts(&sides[1]);) {
        parts[0] = part_of(&sides[0], at[0]);
        parts[1] = part_of(&sides[1], at[1]);
        struct meeting meeting = touches_meet(&parts[0], &parts[1]);
        if (meeting.kind != REGION_APART)
            return meeting;
        at[region_end(&parts[1].region) < region_end(&parts[0].region)]++;
    }
    return (struct meeting){.kind = REGION_APART};
}

struct meeting exact_meet(const struct exact_launches *launches, struct touch *a, struct touch *b)
{
    const struct exact_object *objects[] = {find_object(launches, a), find_object(launches, b)};
    const unsigned plain = KERNEL_READS | KERNEL_WRITES;
    bool atomics_conflict = touch_is_atomic(a) && touch_is_atomic(b);
    for (unsigned left = uses_of(objects[0], a); left; left &= left - 1)
        for (unsigned right = uses_of(objects[1], b); right; right &= right - 1) {
            struct exact_side sides[] = {side_of(objects[0], a, left & -left),
                                         side_of(objects[1], b, right & -right)};
            unsigned both = sides[0].use | sides[1].use;
            if (!(both & USES_WRITING) || !(both & plain || atomics_conflict))
                continue;
            struct touch parts[2];
            struct meeting meeting = meet_sides(sides, parts);
            if (meeting.kind == REGION_APART)
                continue;
            if (!objects[0] || !objects[0]->is_inexact)
                *a = parts[0];
            if (!objects[1] || !objects[1]->is_inexact)
                *b = parts[1];
            return meeting;
        }
    return (struct meeting){.kind = REGION_APART};
}

void exact_free(struct exact_launches *launches)
{
    while (launches->list.count)
        drop_oldest(launches);
    ARRAY_FREE(&launches->list);
}
