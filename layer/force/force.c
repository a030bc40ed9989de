#include "force/force.h"

#include "force/caller.h"
#include "force/completion.h"
#include "force/gate.h"
#include "objects/driver.h"
#include "record/message.h"
#include "record/options.h"
#include "record/stopwatch.h"
#include "stack/python.h"
#include "sync/self.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>

bool force_is_on;

static struct schedule_step plans[SCHEDULE_MOST_STEPS];
static struct forced_step steps[SCHEDULE_MOST_STEPS];
static size_t step_count;
static struct call_name stop;
static _Atomic uint32_t stop_calls_seen;

static void reset_steps(void)
{
    for (size_t i = 0; i < step_count; i++)
        steps[i] = (struct forced_step){.plan = &plans[i], .index = (uint16_t)i};
    stop_calls_seen = 0;
}

void force_start(void)
{
    const char *rest = options.force, *expected;
    if (rest && (expected = schedule_parse(&rest, plans, &step_count))) {
        message_trouble(SCHEDULE_MALFORMED, "CLRACE_FORCE", expected, rest - options.force + 1);
        step_count = 0;
    }
    rest = options.stop;
    if (rest && (expected = schedule_parse_stop(&rest, &stop))) {
        message_trouble(SCHEDULE_MALFORMED, "CLRACE_STOP", expected, rest - options.stop + 1);
        stop.occurrence = 0;
    }
    reset_steps();
    force_is_on = step_count || stop.occurrence;
}

void force_after_fork(void)
{
    reset_steps();
    step_after_fork();
    gate_after_fork();
}

/* Only the exit shows that no library will bring the call. Says whether it complained. */
static bool complain_if_missed(const char *variable, struct call_name name, uint32_t calls_seen)
{
    if (calls_seen >= name.occurrence)
        return false;
    if (calls_seen || caller_build_is_loaded(name.build))
        message_line("%s: this run of %s never reached the call %x.%x.%u.%u", variable,
                     program_invocation_short_name, name.build, name.site, name.thread,
                     name.occurrence);
    else
        message_line("%s had no effect on %s: it belongs to another build or program", variable,
                     program_invocation_short_name);
    return true;
}

__attribute__((destructor)) static void note_exit(void)
{
    complain_if_missed("CLRACE_STOP", stop, stop_calls_seen);
    for (const struct forced_step *step = steps; step < steps + step_count; step++)
        for (unsigned role = 0; role < step->plan->call_count; role++)
            if (complain_if_missed("CLRACE_FORCE", step->plan->calls[role], step->calls_seen[role]))
                return;
}

static void match(struct force_parts *parts, struct forced_step *step, unsigned role,
                  struct call_name wanted, struct call_name place)
{
    if (!naming_is_same_place(wanted, place))
        return;
    uint32_t occurrence = ++step->calls_seen[role];
    if (occurrence >= wanted.occurrence && occurrence - wanted.occurrence < step->plan->repeats &&
        parts->count < sizeof parts->list / sizeof *parts->list)
        parts->list[parts->count++] =
            (struct force_part){step->index, (uint8_t)role, occurrence, stopwatch_now()};
}

static bool waits_on_queue(struct trace_words events, cl_command_queue queue)
{
    for (size_t i = 0; i < events.count; i++) {
        cl_command_queue owner = NULL;
        if (events.items[i])
            DRIVER(clGetEventInfo)
        ((cl_event)events.items[i], CL_EVENT_COMMAND_QUEUE, sizeof owner, &owner, NULL);
        if (owner == queue)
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

/* What any call may mean to a step, whether it is named or not. */
static void follow(struct forced_step *step, const struct trace_record *record)
{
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

static void begin_part(const struct force_part *part, bool is_command)
{
    struct forced_step *step = &steps[part->step];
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

static bool has_trap_handler(void)
{
    struct sigaction action;
    return sigaction(SIGTRAP, NULL, &action) == 0 && action.sa_handler != SIG_DFL;
}

/* The crash handler of a driver's LLVM removes itself, and expects the fault to come again. */
static void trap(void)
{
    bool had_handler = has_trap_handler();
    raise(SIGTRAP);
    if (had_handler && !has_trap_handler())
        raise(SIGTRAP);
}

void force_before_call(struct force_parts *parts, const struct trace_record *record)
{
    int saved_errno = errno;
    struct call_name place = caller_place(record->kind);
    parts->count = 0;
    for (struct forced_step *step = steps; step < steps + step_count; step++) {
        follow(step, record);
        for (unsigned role = 0; role < step->plan->call_count; role++)
            match(parts, step, role, step->plan->calls[role], place);
        if (step->plan->bytes.size)
            match(parts, step, FORCE_BUFFER, step->plan->bytes.buffer, place);
    }
    if (record->kind == TRACE_RELEASE)
        gate_before_release(record->reference.object);
    for (size_t i = 0; i < parts->count; i++)
        if (parts->list[i].role != FORCE_BUFFER)
            begin_part(&parts->list[i], record->kind == TRACE_ENQUEUE);
    if (stop.occurrence && naming_is_same_place(stop, place) &&
        ++stop_calls_seen == stop.occurrence)
        trap();
    errno = saved_errno;
}

static bool is_held(const struct force_part *part)
{
    return part->role == plans[part->step].call_count - 1;
}

/* Whether the step needs to know when the command of this part completes. */
static bool needs_completion(const struct force_part *part)
{
    enum schedule_kind kind = plans[part->step].kind;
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

void force_before_submit(const struct force_parts *parts, const struct trace_enqueue *enqueue,
                         struct submission *submission)
{
    static step_condition *const openers[STEP_KIND_COUNT] = {
        [STEP_GATE] = step_has_turn, [STEP_REACH] = has_gone_on, [STEP_FLUSH] = has_been_flushed};
    int saved_errno = errno;
    for (const struct force_part *part = parts->list; part < parts->list + parts->count; part++) {
        struct forced_step *step = &steps[part->step];
        submission->wants_event |= needs_completion(part);
        if (!is_held(part) || !openers[step->plan->kind] || !enqueue->queue)
            continue;
        if (step->plan->kind == STEP_FLUSH)
            step->unflushed = (cl_command_queue)enqueue->queue;
        gate_hold(step, openers[step->plan->kind], part->role, enqueue, submission);
    }
    errno = saved_errno;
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

static void end_part(const struct force_part *part, const struct trace_record *record,
                     const struct submission *submission, struct order_call *order)
{
    struct forced_step *step = &steps[part->step];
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

void force_after_call(const struct force_parts *parts, const struct trace_record *record,
                      const struct submission *submission, struct order_call *order)
{
    int saved_errno = errno;
    for (const struct force_part *part = parts->list; part < parts->list + parts->count; part++) {
        if (part->role != FORCE_BUFFER) {
            end_part(part, record, submission, order);
        } else if (record->kind == TRACE_CREATE &&
                   record->create.object.type == TRACE_OBJECT_MEMORY &&
                   record->create.object.address) {
            steps[part->step].buffer = (cl_mem)record->create.object.address;
            steps[part->step].buffer_references = 1;
        }
    }
    errno = saved_errno;
}

/* No callback runs inside a set, so a thread is in one at most. */
static _Thread_local struct force_parts *set_parts;
static const struct trace_record any_set = {.kind = TRACE_SET_ARG};

void force_before_set(void)
{
    struct force_parts parts;
    force_before_call(&parts, &any_set);
    set_parts = parts.count ? malloc(sizeof parts) : NULL;
    if (set_parts)
        *set_parts = parts;
}

void force_after_set(void)
{
    if (set_parts)
        force_after_call(set_parts, &any_set, NULL, NULL);
    free(set_parts);
}
