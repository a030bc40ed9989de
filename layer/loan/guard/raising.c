#include "loan/guard/raising.h"

#include "loan/guard/arming.h"
#include "loan/guard/coverage.h"
#include "loan/guard/escort.h"
#include "loan/guard/guards.h"
#include "loan/guard/net.h"
#include "loan/guard/quiet.h"
#include "loan/guard/results.h"
#include "loan/guard/signals.h"
#include "loan/guard/solitude.h"
#include "loan/guard/watchpoints.h"
#include "record/options.h"
#include "sync/threads.h"

#include <errno.h>
#include <stdlib.h>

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
    return guard_has_pages(guard) && !guard->spares_pages;
}

/* A seal adds nothing to a range that watchpoints cover, or to a small source, which has a sample.
 */
static bool wants_seal(const struct guard *guard)
{
    bool can_be_hashed = guard->custody == TRACE_READ_MAPPING ||
                         (guard->custody == TRACE_LENT && guard->forbids_loads);
    return !guard->is_sealed && (has_pages(guard) || guard->needs_change ||
                                 (can_be_hashed && !guard->stack_thread &&
                                  guard->area.size > sizeof(uint64_t) * WATCHPOINTS));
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
           signals_take(SIGSEGV) && signals_have_room(SIGSEGV);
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

/* A callback may be running on a thread of the driver's, over which there is no net. */
static bool net_suits(const struct guard *guard)
{
    if (!guard->is_wrapped)
        return true;
    bool is_asleep = guard->needs_change && !results_have_changed(guard);
    return !is_asleep && !quiet_has_callbacks() && net_spread();
}

static void seal(enum quiet quiet)
{
    /* Before any is protected, which would change the answer. */
    for (struct guard *guard = guards; guard < guards + guard_count; guard++)
        if (guard->pages == PAGES_UNKNOWN && wants_seal(guard) && has_pages(guard))
            guard->pages = protection_examine(&guard->area);
    bool is_safe = faults_are_safe(quiet);
    for (struct guard *guard = guards; guard < guards + guard_count; guard++) {
        if (wants_seal(guard))
            guard_seal(guard, is_safe && has_pages(guard) && pages_suit(guard) && net_suits(guard));
    }
    /* A signal may have ended the net meanwhile. */
    if (!net_is_up())
        guards_open_arrays();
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

void raising_raise(bool may_wait, uint64_t moved_size)
{
    guards_lock();
    bool has_work = false;
    for (const struct guard *guard = guards; guard < guards + guard_count; guard++)
        has_work |= wants_seal(guard);
    bool is_alone = suspensions == 0;
    uint64_t mark = suspensions_ever;
    guards_unlock();

    enum quiet quiet = has_work && is_alone ? quiet_await(may_wait, moved_size) : QUIET_NO;
    guards_lock();
    if (quiet != QUIET_NO && mark == suspensions_ever)
        seal(quiet);
    arming_arm_all();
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

void raising_end_call(void)
{
    guards_lock();
    coverage_review();
    guards_unlock();
}

/* For the hooks, which come unmuted and may have interrupted the lock's holder. */
static void change_from_hook(void (*change)(void))
{
    if (guards_is_holder())
        return;
    int saved_errno = errno;
    self_mute();
    guards_lock();
    change();
    coverage_review();
    guards_unlock();
    self_unmute();
    errno = saved_errno;
}

void raising_unseal(void)
{
    change_from_hook(unseal);
}

void raising_rejoin_watchpoints(void)
{
    change_from_hook(watchpoints_join);
}

void raising_before_callback(void)
{
    escort_end();
    guards_lock();
    guards_open_arrays();
    coverage_doubt_all();
    guards_unlock();
}

static void begin_thread(const struct host_thread *thread)
{
    if (thread->is_drivers || !guard_count)
        return;
    if (thread->blocks_faults)
        raising_unseal();
    self_mute();
    guards_lock();
    watchpoints_join();
    coverage_doubt_all();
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
    escort_end();
    self_unmute();
}

void raising_start(void)
{
    solitude_start();
    threads_observer = begin_thread;
    atexit(lower_for_good);
}

void raising_after_fork(void)
{
    suspensions = 0;
}
