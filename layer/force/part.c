#include "force/part.h"

#include "force/completion.h"
#include "force/detour.h"
#include "force/gate.h"
#include "force/locks.h"
#include "objects/driver.h"
#include "record/stopwatch.h"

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
    detour_follow(step, record);
    if (record->kind == TRACE_ENQUEUE && record->enqueue.command == TRACE_UNMAP)
        step->is_mapped = false;
    if (step->unflushed && !step->is_flushed && flushes(record, step->unflushed))
        step->is_flushed = true;
    bool counts = record->kind == TRACE_RETAIN || record->kind == TRACE_RELEASE;
    if (counts && step->buffer_references > 0 &&
        record->reference.object.address == (uintptr_t)step->buffer)
        step->buffer_references += record->kind == TRACE_RETAIN ? 1 : -1;
}

static struct schedule_news news_of(const struct force_part *part, enum news_kind kind)
{
    return (struct schedule_news){.kind = kind,
                                  .thread = part->name.thread,
                                  .occurrence = part->name.occurrence,
                                  .begin_ns = part->begin_ns,
                                  .end_ns = stopwatch_now()};
}

static void delay(const struct force_part *part)
{
    step_tell(part->step, news_of(part, NEWS_DELAYING), -1);
    step_delay(part->step, part->step->plan->kind == STEP_HIDE);
    if (!step_is_exiting())
        step_tell(part->step, news_of(part, NEWS_LASTED), -1);
}

void part_begin(struct force_part *part, bool is_command)
{
    struct forced_step *step = part->step;
    enum schedule_kind kind = step->plan->kind;
    if (kind == STEP_DELAY || kind == STEP_HIDE) {
        delay(part);
        return;
    }
    part->has_given_way = locks_give_way(step, part->role);
    if (part->has_given_way)
        return;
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

void part_submit(struct force_part *part, const struct trace_enqueue *enqueue,
                 struct submission *submission)
{
    static step_condition *const openers[STEP_KIND_COUNT] = {
        [STEP_GATE] = step_has_turn, [STEP_REACH] = has_gone_on, [STEP_FLUSH] = has_been_flushed};
    struct forced_step *step = part->step;
    submission->wants_event |= needs_completion(part);
    if (needs_completion(part) && !is_held(part) && enqueue->command == TRACE_MAP)
        step->is_mapped = true;
    if (!is_held(part) || !openers[step->plan->kind] || !enqueue->queue)
        return;
    if (step->plan->kind == STEP_FLUSH)
        step->unflushed = (cl_command_queue)enqueue->queue;
    part->has_detour =
        gate_hold(step, openers[step->plan->kind], part->role, enqueue, submission) &&
        needs_completion(part) && detour_begin(enqueue, submission);
}

static void pass_turn(const struct forced_step *step, unsigned role)
{
    locks_after_turn(step, role);
    /* The thread's next call must not come between this one and the one whose turn it is. */
    if ((step->has_met || role > 0) && step_is_reached(step, role + 1))
        step_await(step, step_is_done, role + 1);
}

void part_end(const struct force_part *part, const struct trace_record *record,
              const struct submission *submission, struct order_call *order)
{
    struct forced_step *step = part->step;
    enum schedule_kind kind = step->plan->kind;
    if (part->has_given_way)
        return;
    if (is_held(part))
        step->is_submitted = true;
    if (needs_completion(part) && submission && submission->event && record->enqueue.queue)
        completion_follow(step, part->role,
                          submission->detour ? submission->detour
                                             : (cl_command_queue)record->enqueue.queue,
                          submission->event);
    else
        step->done |= 1U << part->role;
    if (submission && part->has_detour)
        detour_end(step, &record->enqueue, submission);
    if (kind == STEP_HASTEN)
        step_hold(step, step_is_done, 0);
    else if (kind == STEP_HIDE && submission && record->status == CL_SUCCESS)
        completion_hide(step, order, news_of(part, NEWS_REVEALED));
    else if (kind == STEP_FLUSH)
        step_tell(step, (struct schedule_news){.kind = NEWS_PROGRESS}, -1);
    else if (kind == STEP_WATCH)
        step_tell(step, news_of(part, NEWS_LASTED), -1);
    else if (kind == STEP_TURN && !is_held(part))
        pass_turn(step, part->role);
}
