#include "sync/thread_clock.h"

#include "base/arena.h"
#include "record/record.h"
#include "record/thread.h"

enum {
    /* Past this many, a slot is reused by an actor that descends from its last holder. */
    FRESH_SLOTS = 32,
    /* Past this many, an ended actor's slot is reused even at the price of a false edge. */
    NARROW_SLOTS = 256,
    /* When all others are taken, its holders pass it round after each call. */
    SHARED_SLOT = FLOW_SLOTS - 1,
    ITEMS_PER_NOTE = 32
};

static struct arena arena = {.limit = SIZE_MAX};

static struct {
    struct spin lock;
    uint32_t used;
    bool taken[FLOW_SLOTS];
    struct point last[FLOW_SLOTS]; /* of the latest holder that let go */
} slots;

struct host_flow *flow_new(void)
{
    return arena_take(&arena, sizeof(struct host_flow));
}

void flow_free(struct host_flow *flow)
{
    flow_give_slots(flow);
    while (flow) {
        struct host_flow *inner = flow->inner;
        arena_give(&arena, flow, sizeof *flow);
        flow = inner;
    }
}

bool points_merge(struct point *to, const struct point *from, uint32_t count)
{
    bool raised = false;
    for (uint32_t i = 0; i < count; i++) {
        if (from[i].ns > to[i].ns) {
            to[i] = from[i];
            raised = true;
        }
    }
    return raised;
}

static void note_news(struct host_flow *flow, uint32_t width)
{
    if (flow->width < width)
        flow->width = width;
    flow->version++;
    flow->has_news = true;
}

void flow_learn(struct host_flow *flow, const struct point *points, uint32_t count)
{
    if (points_merge(flow->known, points, count))
        note_news(flow, count);
}

void flow_learn_lineage(struct host_flow *flow, const struct point *points, uint32_t count)
{
    flow_learn(flow, points, count);
    if (points_merge(flow->lineage, points, count))
        note_news(flow, count);
}

void flow_raise_horizon(struct host_flow *flow, uint64_t ns)
{
    if (ns <= flow->horizon_ns)
        return;
    flow->horizon_ns = ns;
    flow->version++;
}

static bool inherit(struct host_flow *flow, uint32_t slot, struct point point)
{
    points_merge(&flow->known[slot], &point, 1);
    if (!points_merge(&flow->lineage[slot], &point, 1))
        return false;
    note_news(flow, slot + 1);
    return true;
}

void flow_descend(struct host_flow *flow, const struct host_flow *ancestor)
{
    flow_learn(flow, ancestor->known, ancestor->width);
    flow_learn_lineage(flow, ancestor->lineage, ancestor->width);
    flow_raise_horizon(flow, ancestor->horizon_ns);
    inherit(flow, ancestor->slot, ancestor->own);
}

static void forget(struct host_flow *flow)
{
    wipe(flow->known, flow->width * sizeof *flow->known);
    wipe(flow->lineage, flow->width * sizeof *flow->lineage);
    wipe(flow->written, flow->width * sizeof *flow->written);
    wipe(flow->memos, sizeof flow->memos);
    flow->width = 0;
    flow->horizon_ns = 0;
    flow->has_news = flow->owes_news = false;
}

void flow_begin_callback(struct host_flow *flow)
{
    forget(flow);
    flow->is_callback = true;
    if (flow->slot)
        flow->owes_news = inherit(flow, flow->slot, flow->predecessor);
    else
        flow_take_slot(flow);
}

static uint32_t older_slot(uint32_t slot, uint32_t other)
{
    return other && slots.last[other].ns <= slots.last[slot].ns ? other : slot;
}

static uint32_t choose_slot(const struct host_flow *flow)
{
    uint32_t oldest = 0, oldest_ancestor = 0;
    for (uint32_t slot = 1; slot <= slots.used; slot++) {
        if (slots.taken[slot])
            continue;
        if (flow->lineage[slot].ns >= slots.last[slot].ns)
            oldest_ancestor = older_slot(slot, oldest_ancestor);
        oldest = older_slot(slot, oldest);
    }
    if (oldest_ancestor && slots.used >= FRESH_SLOTS)
        return oldest_ancestor;
    if (oldest && slots.used >= NARROW_SLOTS)
        return oldest;
    return slots.used + 1 < SHARED_SLOT ? ++slots.used : SHARED_SLOT;
}

void flow_take_slot(struct host_flow *flow)
{
    spin_lock(&slots.lock);
    flow->slot = choose_slot(flow);
    slots.taken[flow->slot] = true;
    flow->predecessor = slots.last[flow->slot];
    spin_unlock(&slots.lock);
    flow->owes_news = inherit(flow, flow->slot, flow->predecessor);
}

void flow_give_slots(struct host_flow *flow)
{
    for (; flow; flow = flow->inner) {
        if (!flow->slot)
            continue;
        /* What it did stays part of what it knows, for its last destructors and its joiner. */
        inherit(flow, flow->slot, flow->own);
        spin_lock(&slots.lock);
        slots.taken[flow->slot] = false;
        points_merge(&slots.last[flow->slot], &flow->own, 1);
        spin_unlock(&slots.lock);
        flow->slot = 0;
        flow->own.ns = 0;
    }
}

/* Gives a time at which the trace shows the flow knowing its slot's earlier holders. */
static __attribute__((cold, noinline)) uint64_t settle_news(struct host_flow *flow)
{
    flow_write_news(flow);
    return thread_stamp();
}

static __attribute__((cold, noinline)) void pass_shared_slot(struct host_flow *flow)
{
    spin_lock(&slots.lock);
    struct point *last = &slots.last[SHARED_SLOT];
    inherit(flow, SHARED_SLOT, *last);
    do
        flow->own.ns = settle_news(flow);
    while (flow->own.ns <= last->ns);
    *last = flow->own;
    spin_unlock(&slots.lock);
}

void flow_advance(struct host_flow *flow, uint64_t ns)
{
    flow->own = (struct point){flow->owes_news ? settle_news(flow) : ns, this_thread.actor};
    flow->version++;
    if (!flow->first_ns)
        flow->first_ns = ns;
    if (flow->slot == SHARED_SLOT)
        pass_shared_slot(flow);
}

/* Adds at most two items. A thread knows its own past anyway, but a callback does not know the
 * earlier callbacks of its actor. */
static size_t list_news(struct host_flow *flow, uint32_t slot, struct trace_knowledge *items)
{
    struct point known = flow->known[slot], lineage = flow->lineage[slot];
    uint32_t self = flow->is_callback ? 0 : flow->own.actor;
    bool new_lineage = lineage.ns > flow->written[slot].lineage_ns && lineage.actor != self;
    bool new_known = known.ns > flow->written[slot].known_ns && known.actor != self;
    flow->written[slot].known_ns = known.ns;
    flow->written[slot].lineage_ns = lineage.ns;

    size_t count = 0;
    if (new_lineage)
        items[count++] = (struct trace_knowledge){lineage.actor, lineage.ns, lineage.ns};
    if (new_lineage && lineage.actor == known.actor)
        items[0].until_ns = known.ns;
    else if (new_known)
        items[count++] = (struct trace_knowledge){known.actor, known.ns, 0};
    return count;
}

__attribute__((cold, noinline)) void flow_write_news(struct host_flow *flow)
{
    flow->has_news = flow->owes_news = false;
    if (!record_is_on())
        return;
    for (uint32_t slot = 1; slot < flow->width;) {
        struct trace_knowledge items[ITEMS_PER_NOTE];
        size_t count = 0;
        while (slot < flow->width && count + 2 <= ITEMS_PER_NOTE)
            count += list_news(flow, slot++, items + count);
        if (count)
            record_note(&(struct trace_record){.kind = TRACE_SYNC, .sync = {items, count}});
    }
}

void flow_after_fork(struct host_flow *flow)
{
    arena_restart(&arena);
    if (slots.used || slots.lock.held)
        wipe(&slots, sizeof slots);
    for (; flow; flow = flow->inner) {
        forget(flow);
        flow->slot = 0;
        flow->own = flow->predecessor = (struct point){0};
    }
}
