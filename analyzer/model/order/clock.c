#include "model/order/clock.h"

#include "model/order/clock_tree.h"

enum { BASE, RECENT };
enum { MAX_RECENT = 8 };

static bool is_patch(const struct clock *clock)
{
    return clock && clock->is_patch;
}

static struct clock *base_of(struct clock *clock)
{
    return is_patch(clock) ? clock_children(clock)[BASE] : clock;
}

static struct clock *recent_of(const struct clock *clock)
{
    return is_patch(clock) ? clock_children(clock)[RECENT] : NULL;
}

uint64_t clock_reach(const struct clock *clock, const struct timeline *timeline)
{
    if (!is_patch(clock))
        return tree_reach(clock, timeline);
    uint64_t recent = leaf_reach(recent_of(clock), timeline);
    return recent > timeline->floor ? recent : tree_reach(clock_children(clock)[BASE], timeline);
}

struct stamp clock_stamp_in_branch(const struct clock *branch, uint32_t index)
{
    struct stamp stamp = tree_stamp(branch, index);
    if (stamp.at < leaf_reach(recent_of(branch), stamp.timeline))
        stamp.at = 0;
    return stamp;
}

static void make_private_patch(struct clock **clock)
{
    if (is_patch(*clock) && (*clock)->references == 1)
        return;
    struct clock *patch = clock_allocate(1);
    _Static_assert(sizeof(struct stamp) >= 2 * sizeof patch, "both children fit");
    patch->is_branch = patch->is_patch = true;
    clock_children(patch)[BASE] = clock_share(base_of(*clock));
    clock_children(patch)[RECENT] = clock_share(recent_of(*clock));
    clock_replace(clock, patch);
}

static __attribute__((noinline)) void raise_in_patch(struct clock **clock, struct stamp stamp)
{
    if (clock_knows(*clock, stamp))
        return;
    make_private_patch(clock);
    struct clock **base = &clock_children(*clock)[BASE], **recent = &clock_children(*clock)[RECENT];
    if (clock_width(*recent) == MAX_RECENT) {
        tree_join(base, *recent, NULL);
        clock_replace(recent, NULL);
    }
    leaf_raise(recent, stamp);
    (*clock)->count = (*base)->count + (*recent)->count;
    (*clock)->marks = 0;
}

void clock_raise(struct clock **clock, struct stamp stamp)
{
    if (!stamp.timeline)
        return;
    if (clock_is_branch(*clock) && ((*clock)->is_patch || (*clock)->references > 1))
        raise_in_patch(clock, stamp);
    else
        tree_raise(clock, stamp);
}

static void raise_each(struct clock **clock, const struct clock *leaf, const struct timeline *lane)
{
    for (uint32_t i = 0; i < clock_width(leaf); i++)
        if (!lane || leaf->stamps[i].timeline->lane != lane)
            clock_raise(clock, leaf->stamps[i]);
}

/* Keeps the clock's recent stamps over another foundation, which it takes over. */
static void rebase(struct clock **clock, struct clock *foundation)
{
    struct clock *recent = clock_share(recent_of(*clock));
    clock_replace(clock, foundation);
    raise_each(clock, recent, NULL);
    clock_drop(recent);
}

static bool knows_each(const struct clock *clock, const struct clock *leaf)
{
    for (uint32_t i = 0; i < clock_width(leaf); i++)
        if (!clock_knows(clock, leaf->stamps[i]))
            return false;
    return true;
}

/* Where one of the two holds all of the other, it stays the result. */
static __attribute__((noinline)) void join_patches(struct clock **clock, struct clock *other,
                                                   const struct timeline *lane)
{
    struct clock *base = clock_share(base_of(*clock));
    tree_join(&base, base_of(other), lane);
    bool is_own = base == base_of(*clock);
    if (!lane && base == base_of(other) && !(is_own && knows_each(*clock, recent_of(other)))) {
        clock_drop(base);
        rebase(clock, clock_share(other));
        return;
    }
    if (is_own)
        clock_drop(base);
    else
        rebase(clock, base);
    raise_each(clock, recent_of(other), lane);
}

void clock_join_outside_lane(struct clock **clock, struct clock *other, const struct timeline *lane)
{
    if (is_patch(*clock) || is_patch(other))
        join_patches(clock, other, lane);
    else
        tree_join(clock, other, lane);
}

void clock_join_distinct(struct clock **clock, struct clock *other)
{
    if (*clock)
        clock_join_outside_lane(clock, other, NULL);
    else
        *clock = clock_share(other);
}

void clock_join_except(struct clock **clock, struct clock *other, const struct timeline *a,
                       const struct timeline *b)
{
    if (other == *clock)
        return;
    const struct clock *leaf = clock_is_branch(other) ? recent_of(other) : other;
    if (clock_is_branch(other)) {
        struct clock *rest = clock_share(base_of(other));
        tree_leave_out(&rest, a);
        tree_leave_out(&rest, b);
        clock_join(clock, rest);
        clock_drop(rest);
    }
    for (uint32_t i = 0; i < clock_width(leaf); i++)
        if (leaf->stamps[i].timeline != a && leaf->stamps[i].timeline != b)
            clock_raise(clock, leaf->stamps[i]);
}

void clock_compact(struct clock **clock, uint64_t era)
{
    struct clock *base = clock_share(base_of(*clock));
    tree_compact(&base, era);
    rebase(clock, base);
}
