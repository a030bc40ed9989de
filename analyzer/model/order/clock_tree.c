#include "model/order/clock_tree.h"

#include "model/order/clock_memo.h"

/* A root may be longer, since the usual clocks are quickest as plain arrays. Chains come and go by
 * the hundred, which leaves the versions of a clock little to share. */
enum { MAX_ROOT_STAMPS = 128, MAX_ROOT_STAMPS_WITH_CHAINS = 1024, MAX_LEAF_STAMPS = 32 };

static unsigned digit_of(const struct timeline *timeline, unsigned depth)
{
    INVARIANT(depth * CLOCK_DIGIT_BITS < 32);
    return timeline->number >> depth * CLOCK_DIGIT_BITS & (CLOCK_FANOUT - 1);
}

uint64_t tree_reach(const struct clock *clock, const struct timeline *timeline)
{
    for (unsigned depth = 0; clock_is_branch(clock); depth++)
        clock = clock_children(clock)[digit_of(timeline, depth)];
    return leaf_reach(clock, timeline);
}

struct stamp tree_stamp(const struct clock *clock, uint32_t index)
{
    if (!clock->is_branch)
        return clock->stamps[index];
    struct clock **child = clock_children(clock);
    for (; index >= clock_width(*child); child++)
        index -= clock_width(*child);
    return tree_stamp(*child, index);
}

/* Follows a branch's children. Most joins are of a clock and one that it has just grown from, and
 * this tells so without comparing them. */
struct pedigree {
    uint64_t id; /* changes whenever the branch does */
    uint64_t ancestors[3];
};

static struct pedigree *pedigree_of(const struct clock *branch)
{
    return (struct pedigree *)(void *)(clock_children(branch) + CLOCK_FANOUT);
}

static void take_new_id(struct clock *branch)
{
    static _Thread_local uint64_t last_id;
    pedigree_of(branch)->id = ++last_id;
}

static bool has_grown_from(const struct clock *branch, const struct clock *other)
{
    const uint64_t *ancestors = pedigree_of(branch)->ancestors, id = pedigree_of(other)->id;
    return ancestors[0] == id || ancestors[1] == id || ancestors[2] == id;
}

/* Takes over the children, which hold all that `parent` does unless that is NULL. */
static struct clock *new_branch(struct clock *const *children, const struct clock *parent)
{
    struct clock *branch = clock_allocate(
        (CLOCK_FANOUT * sizeof *children + sizeof(struct pedigree)) / sizeof(struct stamp));
    branch->is_branch = true;
    for (unsigned i = 0; i < CLOCK_FANOUT; i++) {
        clock_children(branch)[i] = children[i];
        branch->count += clock_width(children[i]);
    }
    struct pedigree above = parent ? *pedigree_of(parent) : (struct pedigree){0};
    *pedigree_of(branch) =
        (struct pedigree){.ancestors = {above.id, above.ancestors[0], above.ancestors[1]}};
    take_new_id(branch);
    return branch;
}

static void share_children(const struct clock *branch, struct clock **children)
{
    for (unsigned i = 0; i < CLOCK_FANOUT; i++)
        children[i] = clock_share(clock_children(branch)[i]);
}

static void raise_at(struct clock **clock, struct stamp stamp, unsigned depth);

static __attribute__((noinline)) void split(struct clock **leaf, unsigned depth)
{
    struct clock *children[CLOCK_FANOUT] = {0};
    for (uint32_t i = 0; i < (*leaf)->count; i++) {
        struct stamp stamp = (*leaf)->stamps[i];
        raise_at(&children[digit_of(stamp.timeline, depth)], stamp, depth + 1);
    }
    clock_replace(leaf, new_branch(children, NULL));
}

static void split_if_full(struct clock **leaf, unsigned depth)
{
    uint32_t width = clock_width(*leaf);
    if (width <= (depth ? MAX_LEAF_STAMPS : MAX_ROOT_STAMPS))
        return;
    if (depth || width > MAX_ROOT_STAMPS_WITH_CHAINS || !clock_may_have_chains(*leaf))
        split(leaf, depth);
}

static __attribute__((noinline)) void raise_in_branch(struct clock **branch, struct stamp stamp,
                                                      unsigned depth)
{
    if ((*branch)->references > 1) {
        struct clock *children[CLOCK_FANOUT];
        share_children(*branch, children);
        clock_replace(branch, new_branch(children, *branch));
    }
    struct clock *own = *branch, **child = &clock_children(own)[digit_of(stamp.timeline, depth)];
    own->marks = 0;
    take_new_id(own);
    own->count -= clock_width(*child);
    raise_at(child, stamp, depth + 1);
    own->count += clock_width(*child);
}

static bool knows_at(const struct clock *clock, struct stamp stamp, unsigned depth)
{
    for (; clock_is_branch(clock); depth++)
        clock = clock_children(clock)[digit_of(stamp.timeline, depth)];
    return stamp.at <= leaf_reach(clock, stamp.timeline);
}

static void raise_at(struct clock **clock, struct stamp stamp, unsigned depth)
{
    if (!clock_is_branch(*clock)) {
        leaf_raise(clock, stamp);
        split_if_full(clock, depth);
    } else if (!knows_at(*clock, stamp, depth)) {
        raise_in_branch(clock, stamp, depth);
    }
}

void tree_raise(struct clock **clock, struct stamp stamp)
{
    raise_at(clock, stamp, 0);
}

static void join_at(struct clock **clock, struct clock *other, const struct timeline *lane,
                    unsigned depth);

/* Makes no new branch if one of the two has just the children of the result. */
static void join_branches(struct clock **branch, struct clock *other, const struct timeline *lane,
                          unsigned depth)
{
    struct clock *const *own = clock_children(*branch), *const *its = clock_children(other);
    struct clock *joined[CLOCK_FANOUT];
    bool is_own = true, is_other = true;
    for (unsigned i = 0; i < CLOCK_FANOUT; i++) {
        joined[i] = own[i];
        if (own[i] == its[i])
            continue;
        clock_share(joined[i]);
        join_at(&joined[i], its[i], lane, depth + 1);
        is_own &= joined[i] == own[i];
        is_other &= joined[i] == its[i];
    }
    bool is_new = !is_own && !is_other;
    for (unsigned i = 0; i < CLOCK_FANOUT; i++) {
        if (is_new && own[i] == its[i])
            clock_share(joined[i]);
        else if (!is_new && own[i] != its[i])
            clock_drop(joined[i]);
    }
    if (is_new || is_other)
        clock_replace(branch, is_new ? new_branch(joined, *branch) : clock_share(other));
}

static void join_whole_branches(struct clock **branch, struct clock *other, unsigned depth)
{
    struct clock_question question = {CLOCK_JOINED, pedigree_of(*branch)->id,
                                      pedigree_of(other)->id};
    if (has_grown_from(other, *branch)) {
        clock_replace(branch, clock_share(other));
    } else if (!clock_memo_recall(question, branch)) {
        join_branches(branch, other, NULL, depth);
        clock_memo_keep(question, *branch);
    }
}

static void join_leaves(struct clock **leaf, struct clock *other, unsigned depth)
{
    /* Equal leaves become one, or every later join would compare them again. */
    if (depth > 0 && leaf_covers(other, *leaf)) {
        clock_replace(leaf, clock_share(other));
        return;
    }
    leaf_join(leaf, other);
    split_if_full(leaf, depth);
}

static void raise_each(struct clock **clock, const struct clock *other, const struct timeline *lane,
                       unsigned depth)
{
    for (uint32_t i = 0; i < other->count; i++) {
        struct stamp stamp = tree_stamp(other, i);
        if (!lane || stamp.timeline->lane != lane)
            raise_at(clock, stamp, depth);
    }
}

/* Leaves out the chains of `lane`, unless that is NULL. */
static void join_at(struct clock **clock, struct clock *other, const struct timeline *lane,
                    unsigned depth)
{
    struct clock *own = *clock;
    if (!other)
        return;
    if (lane && !clock_may_have_chains(other))
        lane = NULL;
    if (clock_is_branch(own) && other->is_branch) {
        if (has_grown_from(own, other))
            return;
        if (lane)
            join_branches(clock, other, lane, depth);
        else
            join_whole_branches(clock, other, depth);
    } else if (lane || clock_is_branch(own)) {
        raise_each(clock, other, lane, depth);
    } else if (own && !other->is_branch) {
        join_leaves(clock, other, depth);
    } else {
        *clock = clock_share(other);
        if (own)
            raise_each(clock, own, NULL, depth);
        clock_drop(own);
    }
}

void tree_join(struct clock **clock, struct clock *other, const struct timeline *lane)
{
    if (!other || other == *clock)
        return;
    if (clock_is_branch(*clock) || other->is_branch || (!*clock && !lane)) {
        join_at(clock, other, lane, 0);
    } else if (lane) {
        leaf_join_outside_lane(clock, other, lane);
        split_if_full(clock, 0);
    } else {
        join_leaves(clock, other, 0);
    }
}

static void leave_out(struct clock **clock, const struct timeline *timeline, unsigned depth)
{
    if (clock_is_branch(*clock)) {
        struct clock *children[CLOCK_FANOUT];
        share_children(*clock, children);
        leave_out(&children[digit_of(timeline, depth)], timeline, depth + 1);
        clock_replace(clock, new_branch(children, NULL));
    } else if (*clock) {
        leaf_keep_live(clock, timeline);
    }
}

void tree_leave_out(struct clock **branch, const struct timeline *timeline)
{
    if (!timeline || tree_reach(*branch, timeline) == timeline->floor)
        return;
    struct clock_question question = {CLOCK_LEFT_OUT, pedigree_of(*branch)->id, timeline->number};
    if (clock_memo_recall(question, branch))
        return;
    leave_out(branch, timeline, 0);
    clock_memo_keep(question, *branch);
}

static void drop_retired(struct clock **clock, uint64_t era)
{
    if (!clock_is_branch(*clock)) {
        if (*clock)
            leaf_keep_live(clock, NULL);
    } else {
        struct clock_question question = {CLOCK_COMPACTED, pedigree_of(*clock)->id, era};
        if (!clock_memo_recall(question, clock)) {
            struct clock *children[CLOCK_FANOUT];
            share_children(*clock, children);
            for (unsigned i = 0; i < CLOCK_FANOUT; i++)
                drop_retired(&children[i], era);
            clock_replace(clock, new_branch(children, NULL));
            clock_memo_keep(question, *clock);
        }
    }
    if (clock_width(*clock) == 0)
        clock_replace(clock, NULL);
}

void tree_compact(struct clock **clock, uint64_t era)
{
    drop_retired(clock, era);
    if (!clock_is_branch(*clock) ||
        (*clock)->count >
            (clock_may_have_chains(*clock) ? MAX_ROOT_STAMPS_WITH_CHAINS / 2 : MAX_ROOT_STAMPS))
        return;
    struct clock *leaf = NULL;
    raise_each(&leaf, *clock, NULL, 0);
    clock_replace(clock, leaf);
}

/* A timeline becomes a chain only when it is reused, and its older stamps are retired by then. */
bool clock_may_have_chains(struct clock *clock)
{
    if (!clock || clock->marks & CLOCK_HAS_NO_CHAINS)
        return false;
    for (unsigned i = 0; i < clock_child_count(clock); i++)
        if (clock_may_have_chains(clock_children(clock)[i]))
            return true;
    for (uint32_t i = 0; !clock->is_branch && i < clock->count; i++)
        if (clock->stamps[i].timeline->lane && !stamp_is_retired(clock->stamps[i]))
            return true;
    clock->marks |= CLOCK_HAS_NO_CHAINS;
    return false;
}
