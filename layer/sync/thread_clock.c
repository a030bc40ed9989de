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
    SHARED_SLOT = THREAD_CLOCK_SLOTS - 1
};

static struct arena arena = {.limit = SIZE_MAX};

static struct {
    struct spin lock;
    uint32_t used;
    bool taken[THREAD_CLOCK_SLOTS];
    struct point last[THREAD_CLOCK_SLOTS]; /* of the latest holder that let go */
} slots;

struct thread_clock *thread_clock_new(void)
{
    return arena_take(&arena, sizeof(struct thread_clock));
}

void thread_clock_free(struct thread_clock *clock)
{
    thread_clock_give_slots(clock);
    while (clock) {
        struct thread_clock *inner = clock->inner;
        arena_give(&arena, clock, sizeof *clock);
        clock = inner;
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

static void note_news(struct thread_clock *clock, uint32_t width)
{
    if (clock->width < width)
        clock->width = width;
    clock->version++;
    clock->has_news = true;
}

void thread_clock_learn(struct thread_clock *clock, const struct point *points, uint32_t count)
{
    if (points_merge(clock->known, points, count))
        note_news(clock, count);
}

void thread_clock_learn_lineage(struct thread_clock *clock, const struct point *points,
                                uint32_t count)
{
    thread_clock_learn(clock, points, count);
    if (points_merge(clock->lineage, points, count))
        note_news(clock, count);
}

void thread_clock_raise_horizon(struct thread_clock *clock, uint64_t ns)
{
    if (ns <= clock->horizon_ns)
        return;
    clock->horizon_ns = ns;
    clock->version++;
}

static bool inherit(struct thread_clock *clock, uint32_t slot, struct point point)
{
    points_merge(&clock->known[slot], &point, 1);
    if (!points_merge(&clock->lineage[slot], &point, 1))
        return false;
    note_news(clock, slot + 1);
    return true;
}

void thread_clock_descend(struct thread_clock *clock, const struct thread_clock *ancestor)
{
    thread_clock_learn(clock, ancestor->known, ancestor->width);
    thread_clock_learn_lineage(clock, ancestor->lineage, ancestor->width);
    thread_clock_raise_horizon(clock, ancestor->horizon_ns);
    inherit(clock, ancestor->slot, ancestor->own);
}

static void forget(struct thread_clock *clock)
{
    wipe(clock->known, clock->width * sizeof *clock->known);
    wipe(clock->lineage, clock->width * sizeof *clock->lineage);
    wipe(clock->written, clock->width * sizeof *clock->written);
    wipe(clock->memos, sizeof clock->memos);
    clock->width = 0;
    clock->horizon_ns = 0;
    clock->has_news = clock->owes_news = clock->has_slept = false;
}

void thread_clock_begin_callback(struct thread_clock *clock)
{
    forget(clock);
    clock->is_callback = true;
    if (clock->slot)
        clock->owes_news = inherit(clock, clock->slot, clock->predecessor);
    else
        thread_clock_take_slot(clock);
}

static uint32_t older_slot(uint32_t slot, uint32_t other)
{
    return other && slots.last[other].ns <= slots.last[slot].ns ? other : slot;
}

static uint32_t choose_slot(const struct thread_clock *clock)
{
    uint32_t oldest = 0, oldest_ancestor = 0;
    for (uint32_t slot = 1; slot <= slots.used; slot++) {
        if (slots.taken[slot])
            continue;
        if (clock->lineage[slot].ns >= slots.last[slot].ns)
            oldest_ancestor = older_slot(slot, oldest_ancestor);
        oldest = older_slot(slot, oldest);
    }
    if (oldest_ancestor && slots.used >= FRESH_SLOTS)
        return oldest_ancestor;
    if (oldest && slots.used >= NARROW_SLOTS)
        return oldest;
    return slots.used + 1 < SHARED_SLOT ? ++slots.used : SHARED_SLOT;
}

void thread_clock_take_slot(struct thread_clock *clock)
{
    spin_lock(&slots.lock);
    clock->slot = choose_slot(clock);
    slots.taken[clock->slot] = true;
    clock->predecessor = slots.last[clock->slot];
    spin_unlock(&slots.lock);
    clock->owes_news = inherit(clock, clock->slot, clock->predecessor);
}

void thread_clock_give_slots(struct thread_clock *clock)
{
    for (; clock; clock = clock->inner) {
        if (!clock->slot)
            continue;
        /* What it did stays part of what it knows, for its last destructors and its joiner. */
        inherit(clock, clock->slot, clock->own);
        spin_lock(&slots.lock);
        slots.taken[clock->slot] = false;
        points_merge(&slots.last[clock->slot], &clock->own, 1);
        spin_unlock(&slots.lock);
        clock->slot = 0;
        clock->own.ns = 0;
    }
}

/* Gives a time at which the trace shows the clock knowing its slot's earlier holders. */
static __attribute__((cold, noinline)) uint64_t settle_news(struct thread_clock *clock)
{
    thread_clock_write_news(clock);
    return thread_stamp();
}

static __attribute__((cold, noinline)) void pass_shared_slot(struct thread_clock *clock)
{
    spin_lock(&slots.lock);
    struct point *last = &slots.last[SHARED_SLOT];
    inherit(clock, SHARED_SLOT, *last);
    do
        clock->own.ns = settle_news(clock);
    while (clock->own.ns <= last->ns);
    *last = clock->own;
    spin_unlock(&slots.lock);
}

void thread_clock_advance(struct thread_clock *clock, uint64_t ns)
{
    clock->own = (struct point){clock->owes_news ? settle_news(clock) : ns, this_thread.actor};
    clock->version++;
    if (!clock->first_ns)
        clock->first_ns = ns;
    if (clock->slot == SHARED_SLOT)
        pass_shared_slot(clock);
}

__attribute__((cold, noinline)) void thread_clock_write_news(struct thread_clock *clock)
{
    /* A callback does not know the earlier callbacks of its actor. */
    struct news news = {clock->known,
                        clock->lineage,
                        clock->written,
                        clock->width,
                        clock->is_callback ? 0 : clock->own.actor,
                        clock->has_slept};
    clock->has_news = clock->owes_news = clock->has_slept = false;
    if (record_is_on())
        news_write(&news);
}

void thread_clock_after_fork(struct thread_clock *clock)
{
    arena_restart(&arena);
    news_after_fork();
    if (slots.used || slots.lock.held)
        wipe(&slots, sizeof slots);
    for (; clock; clock = clock->inner) {
        forget(clock);
        clock->slot = 0;
        clock->own = clock->predecessor = (struct point){0};
    }
}
