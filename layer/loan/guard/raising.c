#include "loan/guard/raising.h"

#include "base/next.h"
#include "loan/guard/guards.h"
#include "loan/guard/quiet.h"
#include "loan/guard/results.h"
#include "loan/guard/sample.h"
#include "loan/guard/signals.h"
#include "loan/guard/watchpoints.h"
#include "record/options.h"
#include "sync/threads.h"

#include <errno.h>
#include <stdlib.h>

DECLARE_NEXT(sigprocmask);
DECLARE_NEXT(pthread_sigmask);

/* Under the guards' lock. */
static uint32_t suspensions;
static uint64_t suspensions_ever;

static void unseal(void)
{
    suspensions_ever++;
    guards_unseal();
}

void raising_suspend(void)
{
    guards_lock();
    suspensions++;
    unseal();
    guards_unlock();
}

void raising_resume(void)
{
    guards_lock();
    suspensions -= suspensions > 0;
    guards_unlock();
}

static bool has_pages(const struct guard *guard)
{
    return protection_reach(&guard->area) > 0 && guard->pages != PAGES_CONSTANT &&
           !guard->spares_pages;
}

/* A seal adds nothing to a range that watchpoints cover, or to a small source, which has a sample.
 */
static bool wants_seal(const struct guard *guard)
{
    bool can_be_hashed = guard->custody == TRACE_READ_MAPPING ||
                         (guard->custody == TRACE_LENT && guard->forbids_loads);
    return !guard->is_sealed && (has_pages(guard) || guard->custody == TRACE_DEVICE_RESULT ||
                                 (can_be_hashed && !guard->stack_thread &&
                                  guard->area.size > sizeof(uint64_t) * WATCHPOINTS));
}

struct candidate {
    struct watch watch;
    size_t rank; /* the lower the better */
};

/* Every guard's first word comes before any second one, and loans before the rest. The best
 * candidates are kept in order; among equals, the guards that are offered first. */
static void offer(struct candidate *best, const struct guard *guard)
{
    struct watch watches[WATCHPOINTS];
    size_t count = watchpoints_choose(&guard->area, guard->forbids_loads, watches);
    bool is_pending = guard->custody == TRACE_LENT || guard->custody == TRACE_MAP_PENDING;
    for (size_t i = 0; i < count; i++) {
        if (guard->is_protected && protection_covers(&guard->area, watches[i].address))
            continue;
        struct candidate candidate = {watches[i], 2 * i + !is_pending};
        bool is_new = true;
        for (size_t slot = 0; slot < WATCHPOINTS; slot++)
            is_new &= !watch_equals(best[slot].watch, candidate.watch);
        for (size_t slot = 0; is_new && slot < WATCHPOINTS; slot++) {
            if (best[slot].watch.size && best[slot].rank <= candidate.rank)
                continue;
            struct candidate displaced = best[slot];
            best[slot] = candidate;
            candidate = displaced;
            candidate.rank = 0; /* the rest move down */
        }
    }
}

static bool is_among(const struct candidate *candidates, struct watch watch)
{
    for (size_t i = 0; i < WATCHPOINTS; i++)
        if (watch_equals(candidates[i].watch, watch))
            return true;
    return false;
}

static bool is_set(struct watch watch)
{
    for (size_t slot = 0; slot < WATCHPOINTS; slot++)
        if (watch_equals(watchpoints_get(slot), watch))
            return true;
    return false;
}

static bool set_watchpoints(const struct candidate *best)
{
    bool has_worked = true;
    size_t slot = 0;
    for (size_t i = 0; i < WATCHPOINTS && has_worked; i++) {
        if (!best[i].watch.size || is_set(best[i].watch))
            continue;
        while (watchpoints_get(slot).size && is_among(best, watchpoints_get(slot)))
            slot++;
        has_worked = watchpoints_set(slot, best[i].watch);
    }
    return has_worked;
}

static uint64_t watched_size(const struct guard *guard)
{
    uint64_t size = guard->is_protected ? protection_reach(&guard->area) : 0;
    for (size_t slot = 0; slot < WATCHPOINTS && !watchpoints_have_missed_threads(); slot++) {
        struct watch watch = watchpoints_get(slot);
        if ((watch.sees_loads || !guard->forbids_loads) &&
            area_meets(&guard->area, watch.address, 1) &&
            !(guard->is_protected && protection_covers(&guard->area, watch.address)))
            size += watch.size;
    }
    return size;
}

/* Whether every forbidden access would come to light, at its line or afterwards. */
static bool is_watched_throughout(const struct guard *guard)
{
    if (guard->needs_change)
        return guard->is_sealed && !results_exceed_sample(guard);
    bool is_sampled = guard->custody == TRACE_LENT && guard->area.size <= SAMPLE_SPANS * SPAN_BYTES;
    if (!guard->forbids_loads && (is_sampled || (guard->is_sealed && guard->digest)))
        return true;
    return guard->pages == PAGES_CONSTANT || watched_size(guard) >= guard->area.size;
}

static void arm(void)
{
    struct candidate best[WATCHPOINTS] = {0};
    for (size_t i = guard_count; i-- > 0;)
        if (!guards[i].needs_change && guards[i].pages != PAGES_CONSTANT)
            offer(best, &guards[i]);
    bool is_refused = best[0].watch.size && !(watchpoints_are_available() && set_watchpoints(best));
    for (struct guard *guard = guards; guard < guards + guard_count; guard++) {
        guard->is_armed = true;
        if (is_watched_throughout(guard))
            continue;
        if (is_refused && !guard->needs_change)
            guard_count_gap(guard, FORMAT_NO_WATCHPOINTS);
        else
            guard_count_unwatched(guard);
    }
}

struct deafness {
    bool in_program, in_driver;
};

static void note_deafness(const struct host_thread *thread, void *context)
{
    struct deafness *deafness = context;
    *(thread->is_drivers ? &deafness->in_driver : &deafness->in_program) |= thread->blocks_faults;
}

/* A fault ends the process if its thread has blocked SIGSEGV. A driver may prepare a command that
 * is held: on a processor that would be a fault, which lifts the seal, but elsewhere a failed call.
 */
static bool faults_are_safe(enum quiet quiet)
{
    struct deafness deafness = {0};
    threads_visit(note_deafness, &deafness);
    return options.guards & GUARD_PAGES && !deafness.in_program &&
           (quiet == QUIET_ENDED || (!deafness.in_driver && quiet_has_only_processors())) &&
           signals_take(SIGSEGV);
}

/* A stack's frames may have returned, so it needs its own thread's alternate stack, and a loan that
 * ends soon. */
static bool pages_suit(const struct guard *guard)
{
    if (guard->stack_thread)
        return guard->custody == TRACE_LENT && guard->has_signal_stack &&
               (guard->pages == PAGES_PLAIN || guard->pages == PAGES_STACK);
    return guard->pages == PAGES_PLAIN;
}

/* A debugger would stop at a store that is allowed. */
static bool may_meet_correct_program(struct guard *guard)
{
    guard->needs_proof = guard->needs_proof && !results_have_changed_throughout(guard);
    return guard->needs_proof || (guard->is_wrapped && watchpoints_have_debugger());
}

static void seal(enum quiet quiet)
{
    /* Before any is protected, which would change the answer. */
    for (struct guard *guard = guards; guard < guards + guard_count; guard++)
        if (guard->pages == PAGES_UNKNOWN && wants_seal(guard) && has_pages(guard))
            guard->pages = protection_examine(&guard->area);
    bool is_safe = faults_are_safe(quiet);
    for (struct guard *guard = guards; guard < guards + guard_count; guard++) {
        if (!wants_seal(guard))
            continue;
        bool wants_pages = has_pages(guard) && !may_meet_correct_program(guard);
        guard_seal(guard, is_safe && wants_pages && pages_suit(guard));
        if (wants_pages && !guard->is_protected && !guard->needs_change)
            guard_count_gap(guard, FORMAT_NO_PROTECTION);
    }
    for (struct guard *guard = guards; guard < guards + guard_count; guard++)
        if (guard->custody == TRACE_DEVICE_RESULT)
            guard->words_digest = results_digest_words(guard);
}

uint64_t raising_due(void)
{
    uint64_t size = 0;
    guards_lock();
    for (const struct guard *guard = guards; guard < guards + guard_count; guard++)
        if (!guard->is_armed || wants_seal(guard))
            size += guard->area.size;
    guards_unlock();
    return size;
}

void raising_raise(bool may_wait)
{
    guards_lock();
    bool has_work = false;
    for (const struct guard *guard = guards; guard < guards + guard_count; guard++)
        has_work |= wants_seal(guard);
    bool is_alone = suspensions == 0;
    uint64_t mark = suspensions_ever;
    guards_unlock();

    enum quiet quiet = has_work && is_alone ? quiet_await(may_wait) : QUIET_NO;
    guards_lock();
    if (quiet != QUIET_NO && mark == suspensions_ever)
        seal(quiet);
    for (struct guard *guard = guards; guard < guards + guard_count; guard++)
        if (!guard->is_sealed && has_pages(guard) && !guard->needs_change)
            guard_count_gap(guard, FORMAT_NO_PROTECTION);
    arm();
    guards_unlock();
}

void raising_skip(void)
{
    guards_lock();
    for (struct guard *guard = guards; guard < guards + guard_count; guard++)
        if (!guard->is_armed || (!guard->is_sealed && has_pages(guard)))
            guard_count_gap(guard, FORMAT_OVER_BUDGET);
    guards_unlock();
}

static void unseal_for_deaf_thread(void)
{
    if (guards_is_holder())
        return;
    int saved_errno = errno;
    self_mute();
    guards_lock();
    for (struct guard *guard = guards; guard < guards + guard_count; guard++)
        if (guard->is_protected)
            guard_count_gap(guard, FORMAT_NO_PROTECTION);
    unseal();
    guards_unlock();
    self_unmute();
    errno = saved_errno;
}

static void begin_thread(const struct host_thread *thread)
{
    if (thread->is_drivers || !guard_count)
        return;
    if (thread->blocks_faults)
        unseal_for_deaf_thread();
    self_mute();
    guards_lock();
    watchpoints_join();
    for (size_t i = 0; i < guard_count && watchpoints_have_missed_threads(); i++)
        if (!is_watched_throughout(&guards[i]))
            guard_count_unwatched(&guards[i]);
    guards_unlock();
    self_unmute();
}

/* Leak checkers read all memory at the exit. */
static void lower_for_good(void)
{
    if (guards_is_holder())
        return;
    self_mute();
    raising_suspend();
    guards_forget(0, INT64_MAX);
    self_unmute();
}

void raising_start(void)
{
    threads_on_begin = begin_thread;
    atexit(lower_for_good);
}

void raising_after_fork(void)
{
    suspensions = 0;
}

/* The flag rises before the signal is blocked, and falls after it is let through again. */
static int change_mask(__typeof__(sigprocmask) *change, int how, const sigset_t *set, sigset_t *old)
{
    struct host_thread *thread = set && options.level > LEVEL_FAST ? self.thread : NULL;
    if (!thread)
        return change(how, set, old);
    bool has_faults = sigismember(set, SIGSEGV);
    if (has_faults && how != SIG_UNBLOCK && !atomic_exchange(&thread->blocks_faults, true) &&
        !self.muted && guard_count)
        unseal_for_deaf_thread();
    int result = change(how, set, old);
    if (result == 0 && (how == SIG_UNBLOCK ? has_faults : how == SIG_SETMASK && !has_faults))
        thread->blocks_faults = false;
    return result;
}

EXPORTED int sigprocmask(int how, const sigset_t *set, sigset_t *old)
{
    return change_mask(NEXT(sigprocmask), how, set, old);
}

EXPORTED int pthread_sigmask(int how, const sigset_t *set, sigset_t *old)
{
    return change_mask(NEXT(pthread_sigmask), how, set, old);
}
