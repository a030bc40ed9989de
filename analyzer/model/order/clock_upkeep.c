#include "model/order/clock_upkeep.h"

#include "model/order/clock_tree.h"

/* False if there is nothing to do. */
static bool take_up(struct clock *clock, enum clock_mark mark)
{
    if (!clock || clock->marks & mark)
        return false;
    clock->marks |= (uint8_t)mark;
    return true;
}

void clock_note_completed(struct clock *clock, struct timelines *timelines)
{
    if (!take_up(clock, CLOCK_NOTED_COMPLETED))
        return;
    for (unsigned i = 0; i < clock_child_count(clock); i++)
        clock_note_completed(clock_children(clock)[i], timelines);
    for (uint32_t i = 0; !clock->is_branch && i < clock->count; i++)
        timelines_note_completed(timelines, clock->stamps[i]);
}

void clock_note_ended(struct clock *clock)
{
    if (!take_up(clock, CLOCK_NOTED_ENDED))
        return;
    for (unsigned i = 0; i < clock_child_count(clock); i++)
        clock_note_ended(clock_children(clock)[i]);
    for (uint32_t i = 0; !clock->is_branch && i < clock->count; i++) {
        struct stamp stamp = clock->stamps[i];
        if (stamp.timeline->ended < stamp.at)
            stamp.timeline->ended = stamp.at;
    }
}

static size_t weigh_nodes(struct clock *clock)
{
    if (!take_up(clock, CLOCK_WEIGHED))
        return 0;
    size_t bytes = clock_size(clock->capacity);
    for (unsigned i = 0; i < clock_child_count(clock); i++)
        bytes += weigh_nodes(clock_children(clock)[i]);
    return bytes;
}

size_t clock_weigh(struct clock *clock)
{
    return clock_is_branch(clock) ? weigh_nodes(clock) : clock_width(clock) * sizeof(struct stamp);
}

static uint64_t age_mark(const struct timeline *timeline)
{
    return timeline->kind == TIMELINE_CHAIN ? timeline->last_in_lane : timeline->last;
}

static int by_age(const void *left, const void *right)
{
    uint64_t a = age_mark(((const struct stamp *)left)->timeline);
    uint64_t b = age_mark(((const struct stamp *)right)->timeline);
    return (a > b) - (a < b);
}

void clock_narrow_branch(struct clock **clock, struct timelines *timelines)
{
    uint32_t limit = clock_bytes > CLOCK_KEPT_BYTES ? CLOCK_SAFE_WIDTH : CLOCK_MAX_WIDTH;
    if ((*clock)->count <= limit && (*clock)->count <= 2 * timelines_in_use(timelines))
        return;
    clock_compact(clock, timelines->era);
    if (clock_width(*clock) > limit / 4 * 3)
        clock_compact(clock, ++timelines->era);
    uint32_t width = clock_width(*clock);
    if (width <= limit / 4 * 3)
        return;
    struct stamp *oldest = alloc_zeroed(width, sizeof *oldest);
    for (uint32_t i = 0; i < width; i++)
        oldest[i] = clock_stamp(*clock, i);
    qsort(oldest, width, sizeof *oldest, by_age);
    for (uint32_t i = 0; i < width - limit / 2; i++)
        timelines_retire(timelines, oldest[i].timeline);
    free(oldest);
    clock_compact(clock, ++timelines->era);
}

void clock_find_chain_end(struct clock *clock, const struct timeline *lane, struct stamp *best)
{
    if (clock_is_branch(clock)) {
        for (unsigned i = 0; i < clock_child_count(clock); i++)
            if (clock_may_have_chains(clock_children(clock)[i]))
                clock_find_chain_end(clock_children(clock)[i], lane, best);
        return;
    }
    for (uint32_t i = 0; i < clock_width(clock); i++) {
        struct stamp stamp = clock->stamps[i];
        if (stamp.timeline->lane == lane && stamp.at == stamp.timeline->last &&
            (!best->timeline || stamp.timeline->last_in_lane > best->timeline->last_in_lane))
            *best = stamp;
    }
}
