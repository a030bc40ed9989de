#include "model/order/clock_node.h"

#include "base/sorted.h"

#include <string.h>

_Thread_local size_t clock_bytes;

static bool sorts_before(const struct timeline *a, const struct timeline *b)
{
    return (uintptr_t)a < (uintptr_t)b;
}

static uint32_t find(const struct clock *clock, const struct timeline *timeline)
{
    return clock ? (uint32_t)COUNT_BELOW(clock->stamps, clock->count, timeline, timeline) : 0;
}

static bool holds(const struct clock *clock, uint32_t index, const struct timeline *timeline)
{
    return clock && index < clock->count && clock->stamps[index].timeline == timeline;
}

static uint64_t reach_at(const struct clock *clock, uint32_t index, const struct timeline *timeline)
{
    uint64_t at = holds(clock, index, timeline) ? clock->stamps[index].at : 0;
    return at > timeline->floor ? at : timeline->floor;
}

uint64_t leaf_reach(const struct clock *clock, const struct timeline *timeline)
{
    return reach_at(clock, find(clock, timeline), timeline);
}

uint64_t leaf_reach_seeking(const struct clock *clock, const struct timeline *timeline,
                            uint32_t *cursor)
{
    uint32_t index = find(clock, timeline);
    *cursor = index + holds(clock, index, timeline);
    return reach_at(clock, index, timeline);
}

struct clock *clock_allocate(uint32_t capacity)
{
    struct clock *clock = freelist_take(clock_size(capacity));
    *clock = (struct clock){.references = 1, .capacity = capacity};
    clock_bytes += clock_size(capacity);
    return clock;
}

static void append_if_live(struct clock *clock, struct stamp stamp)
{
    INVARIANT(clock->count < clock->capacity);
    clock->stamps[clock->count] = stamp;
    clock->count += stamp.at > stamp.timeline->floor;
}

/* Replaces the clock by a private copy without its retired stamps. */
__attribute__((returns_nonnull)) static struct clock *copy(struct clock **clock, uint32_t room)
{
    uint32_t width = clock_width(*clock);
    struct clock *fresh = clock_allocate(width + room);
    for (uint32_t i = 0; i < width; i++)
        append_if_live(fresh, (*clock)->stamps[i]);
    clock_drop(*clock);
    return *clock = fresh;
}

static void move_to_own_block(struct clock **clock, uint32_t room)
{
    struct clock *old = *clock;
    *clock = clock_allocate(old->count + room);
    (*clock)->count = old->count;
    memcpy((*clock)->stamps, old->stamps, old->count * sizeof *old->stamps);
    clock_drop(old);
}

void leaf_raise(struct clock **clock, struct stamp stamp)
{
    INVARIANT(!clock_is_branch(*clock));
    uint32_t index = find(*clock, stamp.timeline);
    if (stamp.at <= reach_at(*clock, index, stamp.timeline))
        return;
    if (holds(*clock, index, stamp.timeline)) {
        if ((*clock)->references > 1)
            move_to_own_block(clock, 1);
        (*clock)->stamps[index] = stamp;
        (*clock)->marks = 0;
        return;
    }
    struct clock *own = *clock;
    bool is_private = own && own->references == 1;
    if (!is_private || own->count == own->capacity) {
        own = copy(clock, is_private ? own->count + 1 : 2);
        index = find(own, stamp.timeline);
    }
    struct stamp *slot = &own->stamps[index];
    memmove(slot + 1, slot, (own->count++ - index) * sizeof *slot);
    *slot = stamp;
    own->marks = 0;
}

bool leaf_covers(const struct clock *wide, const struct clock *narrow)
{
    /* Mostly the two begin with the same timelines. */
    uint32_t alike = 0, shorter = wide->count < narrow->count ? wide->count : narrow->count;
    while (alike < shorter && wide->stamps[alike].timeline == narrow->stamps[alike].timeline &&
           wide->stamps[alike].at >= narrow->stamps[alike].at)
        alike++;
    const struct stamp *mine = wide->stamps + alike, *end = wide->stamps + wide->count;
    for (const struct stamp *its = narrow->stamps + alike; its < narrow->stamps + narrow->count;
         its++) {
        while (mine < end && sorts_before(mine->timeline, its->timeline))
            mine++;
        bool known = mine < end && mine->timeline == its->timeline && mine->at >= its->at;
        if (!known && its->at > its->timeline->floor)
            return false;
    }
    return true;
}

static struct clock *merge(const struct clock *left, const struct clock *right)
{
    enum { SPARE_STAMPS = 4 };
    const struct stamp *a = left->stamps, *a_end = a + left->count;
    const struct stamp *b = right->stamps, *b_end = b + right->count;
    struct clock *merged = clock_allocate(left->count + right->count);
    while (a < a_end && b < b_end) {
        if (a->timeline == b->timeline) {
            append_if_live(merged, a->at > b->at ? *a : *b);
            a++, b++;
        } else {
            append_if_live(merged, sorts_before(a->timeline, b->timeline) ? *a++ : *b++);
        }
    }
    while (a < a_end)
        append_if_live(merged, *a++);
    while (b < b_end)
        append_if_live(merged, *b++);
    if (merged->capacity > merged->count + SPARE_STAMPS)
        move_to_own_block(&merged, 1);
    return merged;
}

typedef uint64_t stamp_words __attribute__((vector_size(sizeof(struct stamp))));

/* The usual join, of clocks with the same timelines. False if they differ. */
static bool join_alike(struct clock **clock, struct clock *other)
{
    struct clock *own = *clock;
    enum { TIMELINE, AT };
    /* Each stamp is subtracted whole. A negative difference leaves the top bit set. */
    stamp_words own_lead = {0}, other_lead = {0};
    for (uint32_t i = 0; i < own->count; i++) {
        stamp_words mine, its;
        memcpy(&mine, &own->stamps[i], sizeof mine);
        memcpy(&its, &other->stamps[i], sizeof its);
        own_lead |= mine - its;
        other_lead |= its - mine;
    }
    if (own_lead[TIMELINE] || own_lead[AT] <= INT64_MAX)
        return !own_lead[TIMELINE];
    *clock = other_lead[AT] <= INT64_MAX ? clock_share(other) : clock_allocate(own->count + 1);
    if (*clock != other) {
        struct stamp *merged = (*clock)->stamps;
        for (uint32_t i = 0, count = (*clock)->count = own->count; i < count; i++) {
            uint64_t mine = own->stamps[i].at, its = other->stamps[i].at;
            merged[i] = (struct stamp){own->stamps[i].timeline, mine > its ? mine : its};
        }
    }
    clock_drop(own);
    return true;
}

void leaf_join(struct clock **clock, struct clock *other)
{
    enum { FAR_NARROWER = 8 };
    struct clock *own = *clock;
    INVARIANT(!own->is_branch && !other->is_branch);
    if (other->count * FAR_NARROWER < own->count) {
        for (uint32_t i = 0; i < other->count; i++)
            leaf_raise(clock, other->stamps[i]);
        return;
    }
    if ((own->count == other->count && join_alike(clock, other)) || leaf_covers(own, other))
        return;
    *clock = leaf_covers(other, own) ? clock_share(other) : merge(own, other);
    clock_drop(own);
}

void leaf_join_outside_lane(struct clock **clock, const struct clock *other,
                            const struct timeline *lane)
{
    const struct stamp *mine = *clock ? (*clock)->stamps : NULL;
    for (uint32_t i = 0, count = clock_width(other), left = clock_width(*clock); i < count; i++) {
        struct stamp stamp = other->stamps[i];
        if (stamp.timeline->lane == lane || stamp.at <= stamp.timeline->floor)
            continue;
        for (; mine && left > 0 && sorts_before(mine->timeline, stamp.timeline); left--)
            mine++;
        if (mine && left > 0 && mine->timeline == stamp.timeline && mine->at >= stamp.at)
            continue;
        leaf_raise(clock, stamp);
        uint32_t index = find(*clock, stamp.timeline);
        mine = *clock ? (*clock)->stamps + index : NULL;
        left = clock_width(*clock) - index;
    }
}

void leaf_keep_live(struct clock **clock, const struct timeline *left_out)
{
    struct clock *own = copy(clock, 0);
    uint32_t index = left_out ? find(own, left_out) : own->count;
    if (holds(own, index, left_out))
        memmove(&own->stamps[index], &own->stamps[index + 1],
                (--own->count - index) * sizeof *own->stamps);
}

void clock_drop_children(struct clock *branch)
{
    for (unsigned i = 0; i < clock_child_count(branch); i++)
        clock_drop(clock_children(branch)[i]);
}
