#include "live/live.h"

#include "host/arena.h"
#include "live/finding.h"
#include "live/horizon.h"
#include "record/clock.h"
#include "record/options.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { FINDINGS_PER_CALL = 4, MOST_WAITING_CLOBBERS = 16, LONGEST_DELAY_NS = 20000000 };

/* A kernel that one thread has had to itself for this many uses was handed over, not shared. */
enum { USES_OF_A_HANDOVER = 1000 };

/* Gathered under the kernel's lock and printed after it. Any more are left for a later call. */
struct findings {
    struct finding items[FINDINGS_PER_CALL];
    size_t count;
};

static bool can_judge_order;

void live_start(bool sees_host_synchronisation)
{
    can_judge_order = sees_host_synchronisation;
}

static void add_finding(struct findings *findings, const struct finding *finding)
{
    if (options.live != LIVE_OFF && findings->count < FINDINGS_PER_CALL && finding_claim(finding))
        findings->items[findings->count++] = *finding;
}

static void unlock_and_print(struct live_kernel *kernel, const struct findings *findings)
{
    char name[KERNEL_NAME_SIZE];
    if (findings->count)
        copy_bytes(name, kernel->name, sizeof name);
    spin_unlock(&kernel->lock);
    for (size_t i = 0; i < findings->count; i++)
        finding_print(&findings->items[i], name);
}

static const struct use *current_use(const struct user *user)
{
    return user->state == USER_CHANGING ? &user->change : &user->read;
}

/* A callback within the other's call runs on the same thread, and so not at the same time. */
static bool is_inside_with(const struct user *other, const struct user *user)
{
    return other->state != USER_OUTSIDE && current_use(other)->thread != current_use(user)->thread;
}

static bool collides_with(const struct user *other, const struct user *user)
{
    return is_inside_with(other, user) &&
           (other->state == USER_CHANGING || user->state == USER_CHANGING);
}

static void check_order(struct findings *findings, const struct use *earlier, const struct use *use,
                        const struct host_flow *flow)
{
    if (can_judge_order && earlier->ns && !flow_may_follow(flow, earlier->slot, earlier->ns))
        add_finding(findings, &(struct finding){FINDING_UNORDERED, *earlier, *use, {0}});
}

static void check_against(struct findings *findings, struct user *other, struct user *user,
                          const struct host_flow *flow)
{
    const struct use *use = current_use(user);
    if (collides_with(other, user)) {
        other->was_overlapped = user->was_overlapped = true;
        add_finding(findings, &(struct finding){FINDING_OVERLAP, *current_use(other), *use, {0}});
        return;
    }
    check_order(findings, &other->change, use, flow);
    if (user->state == USER_CHANGING)
        check_order(findings, &other->read, use, flow);
}

/* Newcomers go to the front, so those behind a user that are inside a call came before it. */
static bool must_wait(const struct live_kernel *kernel, uint32_t actor)
{
    const struct user *user = kernel_find_user(kernel, actor);
    for (const struct user *other = user ? user->next : NULL; other; other = other->next)
        if (collides_with(other, user))
            return true;
    return false;
}

/* The layer makes calls longer and lines them up at its lock, so more of them would collide in the
 * driver, which may crash on that. The later one therefore lets the earlier one finish. */
static void let_earlier_calls_finish(struct live_kernel *kernel, uint32_t actor)
{
    uint64_t deadline = clock_now_roughly() + LONGEST_DELAY_NS;
    for (unsigned round = 0;; round++) {
        spin_lock(&kernel->lock);
        bool waits = must_wait(kernel, actor);
        spin_unlock(&kernel->lock);
        if (!waits || clock_now_roughly() > deadline)
            return;
        spin_pause(round);
    }
}

/* Unlocks the kernel, and says whether another thread is inside a call on it. */
__attribute__((noinline)) static bool meet_others(struct live_kernel *kernel, struct user *user,
                                                  const struct host_flow *flow)
{
    struct findings findings;
    findings.count = 0;
    bool has_company = false;
    for (struct user *other = user->next; other; other = other->next) {
        has_company |= is_inside_with(other, user);
        check_against(&findings, other, user, flow);
    }
    bool collides = user->was_overlapped;
    uint32_t actor = user->actor;
    unlock_and_print(kernel, &findings);
    if (collides)
        let_earlier_calls_finish(kernel, actor);
    return has_company;
}

__attribute__((cold, noinline)) static struct user *bring_to_front(struct live_kernel *kernel,
                                                                   uint32_t actor)
{
    struct user **link = &kernel->users;
    while (*link && (*link)->actor != actor)
        link = &(*link)->next;
    struct user *user = *link;
    if (!user)
        return kernel_add_user(kernel, actor);
    *link = user->next;
    user->next = kernel->users;
    return kernel->users = user;
}

static void count_use(struct live_kernel *kernel, uint32_t thread)
{
    uint32_t latest = atomic_load_explicit(&kernel->latest_thread, memory_order_relaxed);
    uint32_t left = atomic_load_explicit(&kernel->shared_uses_left, memory_order_relaxed);
    if (latest == thread && !left)
        return;
    left = latest == thread ? left - 1 : latest ? USES_OF_A_HANDOVER : 0;
    atomic_store_explicit(&kernel->shared_uses_left, left, memory_order_relaxed);
    atomic_store_explicit(&kernel->latest_thread, thread, memory_order_relaxed);
}

bool live_begin_use(struct live_kernel *kernel, uint32_t actor, enum user_state state,
                    struct use use, const struct host_flow *flow)
{
    spin_lock(&kernel->lock);
    count_use(kernel, use.thread);
    struct user *user = kernel->users;
    if (!user || user->actor != actor)
        user = bring_to_front(kernel, actor);
    if (user) {
        *(state == USER_CHANGING ? &user->change : &user->read) = use;
        user->state = state;
        user->was_overlapped = false;
        user->first_ns = flow->first_ns ? flow->first_ns : use.ns;
        if (user->next)
            return meet_others(kernel, user, flow);
    }
    spin_unlock(&kernel->lock);
    return false;
}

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
    return hash_value(value);
}

/* Before a store replaces another actor's. */
__attribute__((noinline)) static void displace_store(struct live_kernel *kernel, uint32_t index,
                                                     const struct host_flow *flow)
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
        lost->was_handed_over = lost->use.ns <= flow->lineage[lost->use.slot].ns;
    }
}

static void keep_store(struct live_kernel *kernel, const struct user *user,
                       const struct trace_set_arg *set, const struct host_flow *flow)
{
    struct store *store = stores_at(&kernel->arguments, &kernel->argument_capacity, set->index);
    if (!store)
        return;
    if (store->actor && store->actor != user->actor)
        displace_store(kernel, set->index, flow);
    store->use = user->change;
    store->value = (struct value){digest(set->value), value_shape(set->size, set->form)};
    store->turn = ++kernel->turn;
    store->actor = user->actor;
    store->is_doubtful = user->was_overlapped;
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
    add_finding(findings, &(struct finding){FINDING_CLOBBER, clobber->lost, clobber->stored,
                                            clobber->launch});
}

static bool was_replaced(const struct store *own, const struct store *current,
                         const struct host_flow *flow)
{
    bool is_same =
        own->value.word == current->value.word && own->value.shape == current->value.shape;
    bool came_back = own->was_handed_over && current->use.ns <= flow->lineage[current->use.slot].ns;
    return current->actor != own->actor && !is_same && !came_back && !own->is_doubtful &&
           !current->is_doubtful;
}

/* Where threads are not seen, one that appeared after the set may have been created and joined
 * since. Another launch of its own settles that. */
static bool may_be_helper(const struct user *other, const struct store *own)
{
    return !can_judge_order && other->first_ns > own->use.ns;
}

/* Unlocks the kernel. */
__attribute__((noinline)) static void check_launch(struct live_kernel *kernel, struct user *user,
                                                   const struct host_flow *flow)
{
    struct findings findings;
    findings.count = 0;
    while (user->clobber_count && findings.count < FINDINGS_PER_CALL)
        add_clobber(&findings, &user->clobbers[--user->clobber_count]);

    for (uint32_t i = 0; i < user->displaced_capacity && i < kernel->argument_capacity; i++) {
        const struct store *own = &user->displaced[i], *current = &kernel->arguments[i];
        if (own->turn <= user->launch_turn || user->was_overlapped ||
            !was_replaced(own, current, flow))
            continue;
        struct user *other = kernel_find_user(kernel, current->actor);
        struct clobber clobber = {own->use, current->use, user->read};
        if (other && other->launch_turn > current->turn && !may_be_helper(other, own))
            add_clobber(&findings, &clobber);
        else if (other)
            await_launch(other, &clobber);
    }
    user->launch_turn = ++kernel->turn;
    unlock_and_print(kernel, &findings);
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

void live_end_set(struct live_kernel *kernel, uint32_t actor, const struct trace_set_arg *set,
                  const struct host_flow *flow)
{
    const struct user *user = leave(kernel, actor);
    if (user)
        keep_store(kernel, user, set, flow);
    spin_unlock(&kernel->lock);
}

void live_end_launch(struct live_kernel *kernel, uint32_t actor, const struct host_flow *flow)
{
    struct user *user = leave(kernel, actor);
    if (user && kernel->users->next) {
        check_launch(kernel, user, flow);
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

void live_after_fork(void)
{
    kernels_after_fork();
    finding_after_fork();
    horizon_after_fork();
}
