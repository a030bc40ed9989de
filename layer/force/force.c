#include "force/force.h"

#include "force/caller.h"
#include "force/gate.h"
#include "record/message.h"
#include "record/options.h"
#include "record/stopwatch.h"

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
    caller_after_fork();
    step_after_fork();
    gate_after_fork();
}

/* Only the exit shows that no library will bring the call. Says whether it complained. */
static bool complain_if_missed(const char *variable, struct call_name name, uint32_t calls_seen)
{
    if (calls_seen >= name.occurrence)
        return false;
    if (calls_seen || caller_build_is_loaded(name.build))
        message_line("%s: this run of %s never reached the call %s", variable,
                     program_invocation_short_name, schedule_name_text(name).text);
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
    if (!caller_fits(wanted, place))
        return;
    place.occurrence = ++step->calls_seen[role];
    wanted.occurrence += role == 1 && step->has_given_way;
    if (place.occurrence >= wanted.occurrence &&
        place.occurrence - wanted.occurrence < step->plan->repeats &&
        parts->count < sizeof parts->list / sizeof *parts->list)
        parts->list[parts->count++] =
            (struct force_part){step, role, place, .begin_ns = stopwatch_now()};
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
        part_follow(step, record);
        for (unsigned role = 0; role < step->plan->call_count; role++)
            match(parts, step, role, step->plan->calls[role], place);
        if (step->plan->bytes.size)
            match(parts, step, FORCE_BUFFER, step->plan->bytes.buffer, place);
    }
    if (record->kind == TRACE_RELEASE)
        gate_before_release(record->reference.object);
    for (size_t i = 0; i < parts->count; i++)
        if (parts->list[i].role != FORCE_BUFFER)
            part_begin(&parts->list[i], record->kind == TRACE_ENQUEUE);
    if (stop.occurrence && caller_fits(stop, place) && ++stop_calls_seen == stop.occurrence)
        trap();
    errno = saved_errno;
}

void force_before_submit(struct force_parts *parts, const struct trace_enqueue *enqueue,
                         struct submission *submission)
{
    int saved_errno = errno;
    for (size_t i = 0; i < parts->count; i++)
        part_submit(&parts->list[i], enqueue, submission);
    errno = saved_errno;
}

void force_after_call(const struct force_parts *parts, const struct trace_record *record,
                      const struct submission *submission, struct order_call *order)
{
    int saved_errno = errno;
    for (const struct force_part *part = parts->list; part < parts->list + parts->count; part++) {
        if (part->role != FORCE_BUFFER) {
            part_end(part, record, submission, order);
        } else if (record->kind == TRACE_CREATE &&
                   record->create.object.type == TRACE_OBJECT_MEMORY &&
                   record->create.object.address) {
            part->step->buffer = (cl_mem)record->create.object.address;
            part->step->buffer_references = 1;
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
