/* kernel-arg-clobber, which shows when calls have succeeded. */
#include "live/finding.h"
#include "live/live.h"
#include "live/tenure.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { MOST_WAITING_CLOBBERS = 16 };

__attribute__((noinline)) static uint64_t hash_value(struct trace_bytes value)
{
    return XXH3_64bits(value.data, value.size);
}

static uint64_t digest(struct trace_bytes value)
{
    uint64_t wide;
    uint32_t narrow;
    if (value.size == sizeof wide)
        return *(uint64_t *)memcpy(&wide, value.data, sizeof wide);
    if (value.size == sizeof narrow)
        return *(uint32_t *)memcpy(&narrow, value.data, sizeof narrow);
    return value.size ? hash_value(value) : 0;
}

/* Before a store replaces another actor's. */
__attribute__((noinline)) static void displace_store(struct live_kernel *kernel, uint32_t index,
                                                     const struct thread_clock *clock)
{
    const struct store *current = &kernel->arguments[index];
    for (struct user *user = kernel->users; user; user = user->next) {
        bool loses_now = user->actor == current->actor;
        struct store *lost = loses_now || index < user->displaced_capacity
                                 ? stores_at(&user->displaced, &user->displaced_capacity, index)
                                 : NULL;
        if (!lost)
            continue;
        if (loses_now)
            *lost = *current;
        lost->was_handed_over = lost->use.ns <= clock->lineage[lost->use.slot].ns;
    }
}

static bool keep_store(struct live_kernel *kernel, const struct user *user,
                       const struct trace_set_arg *set, const struct thread_clock *clock)
{
    struct store *store = kernel_argument(kernel, set->index);
    if (!store)
        return false;
    if (store->actor && store->actor != user->actor)
        displace_store(kernel, set->index, clock);
    store->use = user->change;
    store->value = (struct value){digest(set->value), value_layout(set->size, set->form)};
    store->turn = ++kernel->turn;
    store->actor = user->actor;
    store->is_doubtful = user->was_overlapped;
    store->was_launched = false;
    return true;
}

static bool is_same_clobber(const struct clobber *a, const struct clobber *b)
{
    return a->lost.stack == b->lost.stack && a->stored.stack == b->stored.stack;
}

static void await_launch(struct user *other, const struct clobber *clobber)
{
    for (uint32_t i = 0; i < other->clobber_count; i++)
        if (is_same_clobber(&other->clobbers[i], clobber))
            return;
    struct clobber *kept =
        other->clobber_count < MOST_WAITING_CLOBBERS ? user_add_clobber(other) : NULL;
    if (kept)
        *kept = *clobber;
}

static void add_clobber(struct findings *findings, const struct clobber *clobber)
{
    findings_add(findings, &(struct finding){FINDING_CLOBBER, clobber->lost, clobber->stored,
                                             clobber->launch});
}

static bool was_replaced(const struct store *own, const struct store *current,
                         const struct thread_clock *clock)
{
    bool is_same =
        own->value.word == current->value.word && own->value.layout == current->value.layout;
    bool came_back =
        own->was_handed_over && current->use.ns <= clock->lineage[current->use.slot].ns;
    return current->actor != own->actor && !is_same && !came_back && !own->was_launched &&
           !own->is_doubtful && !current->is_doubtful;
}

/* Where threads are not seen, one that appeared after the set may have been created and joined
 * since. Another launch of its own settles that. */
static bool may_be_helper(const struct user *other, const struct store *own)
{
    return !live_can_judge_order && other->first_ns > own->use.ns;
}

static void note_borrowed_stores(struct live_kernel *kernel, const struct user *user,
                                 const struct thread_clock *clock)
{
    for (uint32_t i = 0; i < kernel->argument_capacity; i++) {
        struct store *store = &kernel->arguments[i];
        bool lost_own = i < user->displaced_capacity &&
                        user->displaced[i].turn > user->launch_turn &&
                        !user->displaced[i].was_launched;
        if (store->actor != user->actor && !lost_own &&
            thread_clock_may_follow(clock, store->use.slot, store->use.ns))
            store->was_launched = true;
    }
}

/* Unlocks the kernel. */
__attribute__((noinline)) static void check_launch(struct live_kernel *kernel, struct user *user,
                                                   const struct thread_clock *clock)
{
    struct findings findings;
    findings.count = 0;
    while (user->clobber_count && findings.count < FINDINGS_PER_CALL)
        add_clobber(&findings, &user->clobbers[--user->clobber_count]);

    for (uint32_t i = 0; i < user->displaced_capacity && i < kernel->argument_capacity; i++) {
        const struct store *own = &user->displaced[i], *current = &kernel->arguments[i];
        if (own->turn <= user->launch_turn || user->was_overlapped ||
            !was_replaced(own, current, clock))
            continue;
        struct user *other = kernel_find_user(kernel, current->actor);
        struct clobber clobber = {own->use, current->use, user->read};
        if (other && other->launch_turn > current->turn && !may_be_helper(other, own))
            add_clobber(&findings, &clobber);
        else if (other)
            await_launch(other, &clobber);
    }
    note_borrowed_stores(kernel, user, clock);
    user->launch_turn = ++kernel->turn;
    findings_unlock_and_print(kernel, &findings);
}

/* Locks the kernel. */
static struct user *leave(struct live_kernel *kernel, uint32_t actor)
{
    spin_lock(&kernel->lock);
    struct user *user = kernel_find_user(kernel, actor);
    if (user)
        user->state = USER_OUTSIDE;
    return user;
}

uint64_t live_end_set(struct live_kernel *kernel, uint32_t actor, const struct trace_set_arg *set,
                      const struct thread_clock *clock)
{
    const struct user *user = leave(kernel, actor);
    bool is_kept = user && keep_store(kernel, user, set, clock);
    uint64_t tenure = is_kept ? tenure_of(kernel, user) : 0;
    spin_unlock(&kernel->lock);
    return tenure;
}

void live_end_launch(struct live_kernel *kernel, uint32_t actor, const struct thread_clock *clock)
{
    struct user *user = leave(kernel, actor);
    bool is_owner = user && tenure_of(kernel, user);
    bool has_nothing_to_check = is_owner && kernel->tenure.launcher;
    if (is_owner && !has_nothing_to_check && user->clobber_count <= FINDINGS_PER_CALL)
        kernel->tenure.launcher = actor;
    if (user && kernel->users->next && !has_nothing_to_check) {
        check_launch(kernel, user, clock);
        return;
    }
    if (user)
        user->launch_turn = ++kernel->turn;
    spin_unlock(&kernel->lock);
}

void live_end_use(struct live_kernel *kernel, uint32_t actor)
{
    leave(kernel, actor);
    spin_unlock(&kernel->lock);
}
