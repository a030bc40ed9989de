#include "force/step.h"

#include "record/launcher.h"
#include "record/message.h"
#include "stack/python.h"

#include <stdlib.h>
#include <time.h>

enum { NS_PER_MS = 1000000, EXIT_GRACE_MS = 200, EXIT_PATIENCE_MS = 5000 };

enum { SHORTEST_NAP_NS = 200000, LONGEST_NAP_NS = 5000000, NAPS_OF_A_WAIT = 16 };

static atomic_int errands;
static atomic_bool is_exiting;

bool step_is_reached(const struct forced_step *step, unsigned role)
{
    return step->reached >> role & 1;
}

bool step_is_done(const struct forced_step *step, unsigned role)
{
    return step->done >> role & 1;
}

bool step_has_turn(const struct forced_step *step, unsigned role)
{
    return step_is_done(step, role - 1);
}

bool step_never(const struct forced_step *step, unsigned role)
{
    (void)step, (void)role;
    return false;
}

static uint64_t steady_ms(void)
{
    struct timespec now;
    syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / NS_PER_MS;
}

/* The longer a wait has lasted, the less it matters that its end is seen at once. */
static void nap(uint64_t waited_ms)
{
    uint64_t ns = SHORTEST_NAP_NS + waited_ms * NS_PER_MS / NAPS_OF_A_WAIT;
    syscall(SYS_nanosleep,
            &(struct timespec){.tv_nsec = ns < LONGEST_NAP_NS ? (long)ns : LONGEST_NAP_NS}, NULL);
}

static bool await_until(const struct forced_step *step, step_condition *condition, unsigned role,
                        uint64_t end_ms)
{
    if (condition(step, role))
        return true;
    void *interpreter = python_give_lock();
    uint64_t begin_ms = steady_ms();
    bool is_met;
    for (uint64_t now_ms; !(is_met = condition(step, role)) && (now_ms = steady_ms()) <= end_ms;) {
        if (is_exiting && end_ms > now_ms + EXIT_GRACE_MS)
            end_ms = now_ms + EXIT_GRACE_MS;
        nap(now_ms - begin_ms);
    }
    python_take_lock(interpreter);
    return is_met;
}

bool step_await(const struct forced_step *step, step_condition *condition, unsigned role)
{
    return await_until(step, condition, role, steady_ms() + step->plan->patience_ms);
}

void step_delay(const struct forced_step *step, unsigned later_holds)
{
    static _Atomic uint64_t next_turn_ms;
    uint64_t patience_ms = step->plan->patience_ms, begin_ms = steady_ms();
    if (step->plan->calls[0].thread == SCHEDULE_THREAD_ALL) {
        uint64_t turn_ms = next_turn_ms;
        do
            begin_ms = turn_ms > begin_ms ? turn_ms : begin_ms;
        while (!atomic_compare_exchange_weak(&next_turn_ms, &turn_ms,
                                             begin_ms + (1 + later_holds) * patience_ms));
    }
    await_until(step, step_never, 0, begin_ms + patience_ms);
}

static bool is_unmapped(const struct forced_step *step, unsigned role)
{
    (void)role;
    return !step->is_mapped;
}

bool step_hold(const struct forced_step *step, step_condition *condition, unsigned role)
{
    bool is_kept = step_await(step, condition, role);
    step_tell(step, (struct schedule_news){.kind = is_kept ? NEWS_KEPT : NEWS_EXPIRED}, -1);
    if (is_kept)
        step_await(step, is_unmapped, 0);
    else if (!is_exiting)
        message_line("CLRACE_FORCE: step %d gave up after %u ms: %s", step->index + 1,
                     step->plan->patience_ms,
                     step->plan->kind == STEP_FLUSH
                         ? "nobody flushed the queue, so a driver that batches would hang"
                         : "the program did not take that order");
    return is_kept;
}

void step_tell(const struct forced_step *step, struct schedule_news news, int file)
{
    news.step = step->index;
    news.reached = step->reached;
    news.done = step->done;
    news.is_exiting = is_exiting;
    news.has_met = step->has_met;
    launcher_post(&(struct launcher_message){.topic = LAUNCHER_NEWS}, &news, sizeof news, file);
}

static void await_errands(void)
{
    is_exiting = true;
    for (uint64_t end_ms = steady_ms() + EXIT_PATIENCE_MS; errands > 0 && steady_ms() < end_ms;)
        nap(0);
}

void step_begin_errand(void)
{
    /* Anew each time, to come before the handlers that the driver has added since. */
    if (errands++ == 0)
        atexit(await_errands);
}

void step_end_errand(void)
{
    errands--;
}

bool step_is_exiting(void)
{
    return is_exiting;
}

void step_after_fork(void)
{
    errands = 0;
}
