#include "force/locks.h"

#include "stack/python.h"
#include "sync/self.h"

#include <errno.h>

enum { FIRST, MIDDLE, LAST };

/* The thread's next lock waits for the turn of its own call. */
static _Thread_local const struct forced_step *step_at_lock;
static _Thread_local unsigned role_at_lock;

static void hold_before_lock(void)
{
    int saved_errno = errno;
    self.before_lock = NULL;
    self_mute();
    if (!step_is_reached(step_at_lock, role_at_lock))
        step_await(step_at_lock, step_has_turn, role_at_lock);
    self_unmute();
    errno = saved_errno;
}

/* Python's lock is given up for a hold anyway, and has mutexes inside. */
static void hold_at_next_lock(const struct forced_step *step, unsigned role)
{
    if (python_is_present)
        return;
    step_at_lock = step;
    role_at_lock = role;
    self.before_lock = hold_before_lock;
}

bool locks_give_way(struct forced_step *step, unsigned role)
{
    if (step->plan->call_count <= LAST || role != MIDDLE || step->has_given_way ||
        step_await(step, step_has_turn, MIDDLE))
        return false;
    step->has_given_way = true;
    hold_at_next_lock(step, MIDDLE);
    return true;
}

void locks_after_turn(const struct forced_step *step, unsigned role)
{
    if (step->plan->call_count > LAST && role == FIRST)
        hold_at_next_lock(step, LAST);
}
