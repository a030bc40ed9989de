/* The owner raises `inside` and then reads `number`; a newcomer clears `number` and then reads
 * `inside`. A fence between the owner's two steps would cost as much as a set, so the newcomer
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
    struct tenure *tenure = &kernel->tenure;
    tenure->has_been_granted = true;
    tenure->launcher = 0;
    tenure->launch.ns = tenure->launch_turn = 0;
    tenure->number = ++kernel->turn;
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

static void bring_up_to_date(struct user *owner, const struct live_kernel *kernel)
{
    const struct tenure *tenure = &kernel->tenure;
    for (uint32_t i = 0; i < kernel->argument_capacity; i++) {
        const struct store *store = &kernel->arguments[i];
        if (store->actor == owner->actor && store->use.ns > owner->change.ns)
            owner->change = store->use;
    }
    if (tenure->launch.ns > owner->read.ns) {
        owner->read.ns = tenure->launch.ns;
        owner->read.function = tenure->launch.function;
        owner->read.stack = tenure->launch.stack;
    }
    if (tenure->launch_turn > owner->launch_turn)
        owner->launch_turn = tenure->launch_turn;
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
    bool is_inside = tenure->inside == number;
    struct user *owner = kernel->users;
    bring_up_to_date(owner, kernel);
    if (is_inside) {
        owner->state = owner->read.ns > owner->change.ns ? USER_READING : USER_CHANGING;
        owner->was_overlapped = false;
    }
}

static void mark_inside(struct live_kernel *kernel, uint64_t number)
{
    atomic_store_explicit(&kernel->tenure.inside, number, memory_order_release);
}

/* The rest of the use is as the owner's earlier call left it. */
static bool enter(struct live_kernel *kernel, uint64_t number, struct use *use, uint64_t ns,
                  const char *function, uint32_t stack)
{
    use->ns = ns;
    use->function = function;
    use->stack = stack;
    mark_inside(kernel, number);
    if (__builtin_expect(lasts(kernel, number), true))
        return true;
    mark_inside(kernel, 0);
    return false;
}

bool tenure_begin_set(struct live_kernel *kernel, uint64_t number, uint32_t index, uint64_t ns,
                      const char *function, uint32_t stack)
{
    return lasts(kernel, number) &&
           enter(kernel, number, &kernel->arguments[index].use, ns, function, stack);
}

bool tenure_begin_launch(struct live_kernel *kernel, uint64_t number, uint64_t ns,
                         const char *function, uint32_t stack)
{
    return lasts(kernel, number) &&
           enter(kernel, number, &kernel->tenure.launch, ns, function, stack);
}

static enum tenure_outcome leave(struct live_kernel *kernel, uint64_t number)
{
    mark_inside(kernel, 0);
    return lasts(kernel, number) ? TENURE_LASTS : TENURE_ENDED_AFTER;
}

/* Where the tenure has ended, `inside` stays raised for the newcomer to see. It means nothing under
 * a later number. */

enum tenure_outcome tenure_end_set(struct live_kernel *kernel, uint64_t number, uint32_t index,
                                   const struct value *value)
{
    if (!lasts(kernel, number))
        return TENURE_ENDED_DURING;
    if (value) {
        struct store *store = &kernel->arguments[index];
        store->value.word = value->word;
        store->value.layout = value->layout;
        store->turn = ++kernel->turn;
    }
    return leave(kernel, number);
}

enum tenure_outcome tenure_end_launch(struct live_kernel *kernel, uint64_t number, bool succeeded)
{
    if (!lasts(kernel, number))
        return TENURE_ENDED_DURING;
    if (succeeded)
        kernel->tenure.launch_turn = ++kernel->turn;
    return leave(kernel, number);
}
