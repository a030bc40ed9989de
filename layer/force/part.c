#include "force/part.h"

#include "force/completion.h"
#include "force/gate.h"
#include "objects/driver.h"
#include "record/stopwatch.h"
#include "stack/python.h"
#include "sync/self.h"

#include <errno.h>

static bool waits_on_queue(struct trace_words events, cl_command_queue queue)
{
    for (size_t i = 0; i < events.count; i++) {
        cl_command_queue owner = NULL;
        cl_event event = (cl_event)events.items[i];
        if (event &&
            !DRIVER(clGetEventInfo)(event, CL_EVENT_COMMAND_QUEUE, sizeof owner, &owner, NULL) &&
            owner == queue)
            return true;
    }
    return false;
}

static bool flushes(const struct trace_record *record, cl_command_queue queue)
{
    switch (record->kind) {
    case TRACE_FLUSH:
    case TRACE_FINISH:
        return record->queue == (uintptr_t)queue;
    case TRACE_ENQUEUE:
        return record->enqueue.blocking && record->enqueue.queue == (uintptr_t)queue;
    case TRACE_RELEASE:
        return record->reference.object.address == (uintptr_t)queue;
    case TRACE_WAIT:
        return waits_on_queue(record->events, queue);
    default:
        return false;
    }
}

void part_follow(struct forced_step *step, const struct trace_record *record)
{
    if (step->viewer == &self)
        step->viewer = NULL;
    if (step->unflushed && !step->is_flushed && flushes(record, step->unflushed))
        step->is_flushed = true;
    bool counts = record->kind == TRACE_RETAIN || record->kind == TRACE_RELEASE;
    if (counts && step->buffer_references > 0 &&
        record->reference.object.address == (uintptr_t)step->buffer)
        step->buffer_references += record->kind == TRACE_RETAIN ? 1 : -1;
}

static struct schedule_news lasted(const struct force_part *part)
{
    return (struct schedule_news){.kind = NEWS_LASTED,
                                  .occurrence = part->occurrence,
                                  .begin_ns = part->begin_ns,
                                  .end_ns = stopwatch_now()};
}

void part_begin(const struct force_part *part, bool is_command)
{
    struct forced_step *step = part->step;
    enum schedule_kind kind = step->plan->kind;
    if (kind == STEP_DELAY || kind == STEP_HIDE) {
        step_await(step, step_never, 0);
        if (kind == STEP_DELAY && !step_is_exiting())
            step_tell(step, lasted(part), -1);
        return;
    }
    step->reached |= 1U << part->role;
    if (part->role == 0 && step->plan->meets)
        step->has_met = step_await(step, step_is_reached, 1);
    step_tell(step, (struct schedule_news){.kind = NEWS_PROGRESS}, -1);
    if (part->role > 0 &&
        (kind == STEP_PAUSE || kind == STEP_TURN || (kind == STEP_GATE && !is_command)))
        step_hold(step, step_has_turn, part->role);
}

static bool is_held(const struct force_part *part)
{
    return part->role == part->step->plan->call_count - 1;
}

/* Whether the step needs to know when the command of this part completes. */
static bool needs_completion(const struct force_part *part)
{
    enum schedule_kind kind = part->step->plan->kind;
    if (kind == STEP_GATE || kind == STEP_PAUSE)
        return part->role != FORCE_BUFFER;
    return is_held(part) && (kind == STEP_REACH || kind == STEP_HASTEN);
}

static bool has_been_flushed(const struct forced_step *step, unsigned role)
{
    (void)role;
    return step->is_flushed;
}

static bool has_gone_on(const struct forced_step *step, unsigned role)
{
    return role ? step_is_reached(step, 0) : step_is_exiting();
}

void part_submit(const struct force_part *part, const struct trace_enqueue *enqueue,
                 struct submission *submission)
{
    static step_condition *const openers[STEP_KIND_COUNT] = {
        [STEP_GATE] = step_has_turn, [STEP_REACH] = has_gone_on, [STEP_FLUSH] = has_been_flushed};
    struct forced_step *step = part->step;
    submission->wants_event |= needs_completion(part);
    if (part->role == 0 && needs_completion(part) && !is_held(part) &&
        enqueue->command == TRACE_MAP && enqueue->blocking)
        step->viewer = &self;
    if (!is_held(part) || !openers[step->plan->kind] || !enqueue->queue)
        return;
    if (step->plan->kind == STEP_FLUSH)
        step->unflushed = (cl_command_queue)enqueue->queue;
    gate_hold(step, openers[step->plan->kind], part->role, enqueue, submission);
}

static _Thread_local const struct forced_step *step_at_lock;

static void hold_before_lock(void)
{
    int saved_errno = errno;
    self.before_lock = NULL;
    self_mute();
    if (!step_is_reached(step_at_lock, 2))
        step_await(step_at_lock, step_is_done, 1);
    self_unmute();
    errno = saved_errno;
}

static void pass_turn(const struct forced_step *step, unsigned role)
{
    /* If each call is locked on its own, a hold in the third would shut the second out. Python's
     * lock is given up for a hold anyway, and has mutexes inside. */
    if (role == 0 && step->plan->call_count == 3 && !python_is_present) {
        step_at_lock = step;
        self.before_lock = hold_before_lock;
    }
    /* The thread's next call must not come between this one and the one whose turn it is. */
    if ((step->has_met || role > 0) && step_is_reached(step, role + 1))
        step_await(step, step_is_done, role + 1);
}

void part_end(const struct force_part *part, const struct trace_record *record,
              const struct submission *submission, struct order_call *order)
{
    struct forced_step *step = part->step;
    enum schedule_kind kind = step->plan->kind;
    if (is_held(part))
        step->is_submitted = true;
    if (needs_completion(part) && submission && submission->event && record->enqueue.queue)
        completion_follow(step, part->role, (cl_command_queue)record->enqueue.queue,
                          submission->event);
    else
        step->done |= 1U << part->role;
    if (kind == STEP_HASTEN)
        step_hold(step, step_is_done, 0);
    else if (kind == STEP_HIDE && submission && record->status == CL_SUCCESS)
        completion_hide(step, order, lasted(part));
    else if (kind == STEP_FLUSH)
        step_tell(step, (struct schedule_news){.kind = NEWS_PROGRESS}, -1);
    else if (kind == STEP_WATCH)
        step_tell(step, lasted(part), -1);
    else if (kind == STEP_TURN && !is_held(part))
        pass_turn(step, part->role);
}
