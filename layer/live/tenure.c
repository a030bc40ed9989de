/* The owner raises `setting` and then reads `number`; a newcomer clears `number` and then reads
 * `setting`. A fence between the owner's two steps would cost as much as the set, so the newcomer
 * instead waits until a store has surely left the owner's processor. Should that ever be too short,
 * an overlap is taken for a race without one; the owner writes only to memory that stays. */
#include "live/tenure.h"

#include "live/live.h"
#include "record/stopwatch.h"

enum { USES_BEFORE_TENURE = 32, STORE_DELAY_NS = 1000 };

static bool follows(const struct thread_clock *clock, const struct use *use)
{
    return !live_can_judge_order || thread_clock_may_follow(clock, use->slot, use->ns);
}

static __attribute__((noinline)) bool grant(struct live_kernel *kernel,
                                            const struct thread_clock *clock)
{
    /* Each run of a callback starts to know anew, and sets of a shared kernel need whole stacks. */
    if (clock->is_callback || kernel->shared_uses_left)
        return false;
    for (const struct user *other = kernel->users->next; other; other = other->next)
        if (other->state != USER_OUTSIDE || !follows(clock, &other->change) ||
            !follows(clock, &other->read))
            return false;
    kernel->tenure.has_been_granted = true;
    kernel->tenure.change.ns = 0;
    kernel->tenure.number = ++kernel->turn;
    return true;
}

static bool lasts(const struct live_kernel *kernel, uint64_t number)
{
    atomic_signal_fence(memory_order_seq_cst);
    return atomic_load_explicit(&kernel->tenure.number, memory_order_relaxed) == number;
}

bool tenure_note_use(struct live_kernel *kernel, const struct thread_clock *clock)
{
    return !lasts(kernel, 0) ||
           (++kernel->tenure.streak % USES_BEFORE_TENURE == 0 && grant(kernel, clock));
}

void tenure_end(struct live_kernel *kernel)
{
    struct tenure *tenure = &kernel->tenure;
    tenure->streak = 0;
    if (lasts(kernel, 0))
        return;
    uint64_t number = atomic_exchange(&tenure->number, 0);
    for (uint64_t until_ns = stopwatch_now() + STORE_DELAY_NS; stopwatch_now() < until_ns;)
        continue;
    struct user *owner = kernel->users;
    if (tenure->setting == number) {
        owner->state = USER_CHANGING;
        owner->was_overlapped = false;
    }
    if (tenure->change.ns > owner->change.ns)
        owner->change = tenure->change;
}

static void mark_setting(struct live_kernel *kernel, uint64_t number)
{
    atomic_store_explicit(&kernel->tenure.setting, number, memory_order_release);
}

bool tenure_begin_set(struct live_kernel *kernel, uint64_t number, struct use use)
{
    if (!lasts(kernel, number))
        return false;
    kernel->tenure.change = use;
    mark_setting(kernel, number);
    if (lasts(kernel, number))
        return true;
    mark_setting(kernel, 0);
    return false;
}

enum tenure_outcome tenure_end_set(struct live_kernel *kernel, uint64_t number,
                                   const struct value *value, uint32_t index)
{
    /* `setting` stays raised for the newcomer to see. It means nothing under a later number. */
    if (!lasts(kernel, number))
        return TENURE_ENDED_DURING;
    if (value) {
        struct store *store = &kernel->arguments[index];
        /* The rest is as the owner's earlier set left it. */
        store->use.ns = kernel->tenure.change.ns;
        store->use.function = kernel->tenure.change.function;
        store->use.stack = kernel->tenure.change.stack;
        store->value = *value;
        store->turn = ++kernel->turn;
    }
    mark_setting(kernel, 0);
    return lasts(kernel, number) ? TENURE_LASTS : TENURE_ENDED_AFTER;
}
