/* kernel-arg-race, which shows when a call begins. */
#include "live/finding.h"
#include "live/live.h"
#include "live/tenure.h"
#include "record/stopwatch.h"

enum { LONGEST_DELAY_NS = 20000000 };
/* A kernel that one thread has had to itself for this many uses was handed over, not shared. */
enum { USES_OF_A_HANDOVER = 1000 };

bool live_can_judge_order;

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
                        const struct thread_clock *clock)
{
    if (live_can_judge_order && earlier->ns &&
        !thread_clock_may_follow(clock, earlier->slot, earlier->ns))
        findings_add(findings, &(struct finding){FINDING_UNORDERED, *earlier, *use, {0}});
}

static void check_against(struct findings *findings, struct user *other, struct user *user,
                          const struct thread_clock *clock)
{
    const struct use *use = current_use(user);
    if (collides_with(other, user)) {
        other->was_overlapped = user->was_overlapped = true;
        findings_add(findings, &(struct finding){FINDING_OVERLAP, *current_use(other), *use, {0}});
        return;
    }
    check_order(findings, &other->change, use, clock);
    if (user->state == USER_CHANGING)
        check_order(findings, &other->read, use, clock);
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
    uint64_t deadline = stopwatch_now_roughly() + LONGEST_DELAY_NS;
    for (unsigned round = 0;; round++) {
        spin_lock(&kernel->lock);
        bool waits = must_wait(kernel, actor);
        spin_unlock(&kernel->lock);
        if (!waits || stopwatch_now_roughly() > deadline)
            return;
        spin_pause(round);
    }
}

/* Unlocks the kernel, and says whether another thread is inside a call on it. */
__attribute__((noinline)) static bool meet_others(struct live_kernel *kernel, struct user *user,
                                                  const struct thread_clock *clock)
{
    struct findings findings;
    findings.count = 0;
    bool has_company = false;
    for (struct user *other = user->next; other; other = other->next) {
        has_company |= is_inside_with(other, user);
        check_against(&findings, other, user, clock);
    }
    bool collides = user->was_overlapped;
    uint32_t actor = user->actor;
    findings_unlock_and_print(kernel, &findings);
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
                    struct use use, const struct thread_clock *clock)
{
    spin_lock(&kernel->lock);
    count_use(kernel, use.thread);
    struct user *user = kernel->users;
    if (!user || user->actor != actor) {
        tenure_end(kernel);
        user = bring_to_front(kernel, actor);
    }
    if (user) {
        *(state == USER_CHANGING ? &user->change : &user->read) = use;
        user->state = state;
        user->was_overlapped = false;
        user->first_ns = clock->first_ns ? clock->first_ns : use.ns;
        bool is_owner = tenure_note_use(kernel, clock);
        if (user->next && !is_owner)
            return meet_others(kernel, user, clock);
    }
    spin_unlock(&kernel->lock);
    return false;
}
