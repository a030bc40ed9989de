/* deadlock: blocking calls in callbacks, and waits that are still held when the trace ends. */
#include "rules/checker.h"
#include "rules/fixes.h"
#include "rules/missing_flush.h"
#include "rules/overtaking.h"
#include "rules/wording.h"

static bool blocks(const struct trace_record *record)
{
    switch (record->kind) {
    case TRACE_FINISH:
    case TRACE_WAIT:
        return true;
    case TRACE_ENQUEUE:
        return record->enqueue.blocking;
    case TRACE_BUILD:
        return record->build.blocking;
    case TRACE_RELEASE:
        return record->reference.blocking;
    case TRACE_CREATE:
        return record->create.object.type == TRACE_OBJECT_CONTEXT ||
               record->create.object.type == TRACE_OBJECT_QUEUE;
    default:
        return false;
    }
}

static __attribute__((noinline)) void check_callback(struct rules *rules)
{
    struct findings *findings = &rules->findings;
    const struct trace_record *record = rules->model.record;
    const struct callback *callback = rules->model.actor->callback;
    bool is_native_kernel =
        callback->body && callback->trigger->command->kind == TRACE_NATIVE_KERNEL;
    if (!blocks(record) || is_native_kernel)
        return;
    struct finding *finding = findings_add_many(
        findings, (struct finding_key){RULE_DEADLOCK, {record->stack}, 0}, SEVERITY_ERROR, 1);
    if (!finding)
        return;
    finding_add_call(findings, finding, "blocks", record->function, site_of(record));
    if (callback->registration.function)
        finding_add_call(findings, finding, "callback", callback->registration.function,
                         callback->registration);
    finding_explain(
        finding, "a callback makes a blocking call",
        "A callback may run on the very thread that the driver needs to finish that call, so "
        "OpenCL leaves this undefined even if it returned here.",
        (struct fix){.kind = record->kind == TRACE_ENQUEUE ? FIX_DO_NOT_BLOCK : FIX_LEAVE_CALLBACK,
                     .first = fix_call_at(findings, record->stack)});
}

static void on_call(struct rules *rules, void *state)
{
    if (rules->model.actor->callback)
        check_callback(rules);
    if (rules->model.record->kind == TRACE_SET_USER_EVENT)
        overtaking_judge_set(rules, state);
}

static void on_enqueued(struct rules *rules, void *state, const struct event *event)
{
    (void)rules;
    if (event->gate)
        overtaking_add_gated(state, event);
}

static void on_started(struct rules *rules, void *state, const struct event *event)
{
    (void)rules;
    if (((struct overtaking *)state)->roadblocks.count > 0)
        overtaking_add_start(state, event->command);
}

static void on_waited(struct rules *rules, void *state, const struct call *call)
{
    (void)rules;
    overtaking_add_wait(state, call);
}

/* An open wait, the unset event that holds it, and the command that waits for that event. */
struct hold {
    const struct call *call;
    struct event *root;
    const struct event *command;
};

/* A callback for an earlier status than completion would get a handle to the event. */
static bool has_early_callback(const struct model *model, const struct object *event)
{
    for (const struct callback *callback = event->callbacks ? model->callbacks : NULL; callback;
         callback = callback->hh.next)
        if (callback->object == event && !callback->awaits_completion)
            return true;
    return false;
}

static bool is_abandoned(const struct model *model, const struct event *root)
{
    return root->kind == EVENT_USER && !object_is_valid(root->owner) &&
           !has_early_callback(model, root->owner);
}

static bool is_root(const struct event *event)
{
    return event->kind == EVENT_USER || (event->kind == EVENT_SIGNAL && event->blockers.count == 0);
}

/* Walks back from a wait. Of several roots it takes an abandoned one. */
static struct hold find_hold(const struct model *model, const struct call *call)
{
    struct hold found = {.call = call};
    ARRAY(struct hold) visited = {0};
    ARRAY_PUSH(&visited, (struct hold){call, call->awaited, NULL});
    for (size_t next = 0; next < visited.count; next++) {
        struct hold step = visited.items[next];
        if (is_root(step.root) && (!found.root || is_abandoned(model, step.root)))
            found = step;
        const struct event *command = step.root->kind == EVENT_COMMAND ? step.root : step.command;
        ARRAY_FOREACH (blocker, &step.root->blockers) {
            if ((*blocker)->is_resolved || (*blocker)->has_failed || (*blocker)->is_marked)
                continue;
            (*blocker)->is_marked = true;
            ARRAY_PUSH(&visited, (struct hold){call, *blocker, command});
        }
    }
    ARRAY_FOREACH (step, &visited) {
        step->root->is_marked = false;
        /* With no root at all, semaphores have closed a cycle. */
        if (!found.root && step->root->kind == EVENT_SIGNAL && visited.count > 1)
            found = *step;
    }
    ARRAY_FREE(&visited);
    return found;
}

static void add_chain(struct findings *findings, struct finding *finding, const struct hold *hold)
{
    finding_add_call(findings, finding, "blocked", hold->call->site.function, hold->call->site);
    const struct object *owner = hold->root->owner;
    const char *cause =
        owner ? phrase(findings, "user %s", phrase_object(findings, owner)) : "a semaphore";
    if (owner)
        finding_add_origin(finding, cause, findings_stack(findings, owner->created.stack));
    const struct command *command = hold->command ? hold->command->command : NULL;
    if (command && command->site.time_ns != hold->call->site.time_ns)
        finding_add_command(findings, finding, "held", command,
                            phrase(findings, "%s, which waits for %s",
                                   phrase_operation(findings, command, NO_ARGUMENT), cause));
}

static struct fix fix_for(struct findings *findings, const struct hold *hold, enum fix_kind kind,
                          struct site before)
{
    const struct object *owner = hold->root->owner;
    if (!owner)
        return (struct fix){.kind = FIX_SIGNAL_SEMAPHORE};
    return (struct fix){.kind = kind,
                        .first = fix_call_at(findings, owner->created.stack),
                        .second = fix_call_at(findings, before.stack)};
}

static void report_abandoned(struct findings *findings, const struct hold *hold)
{
    const struct object *owner = hold->root->owner;
    struct finding_key key = {RULE_DEADLOCK, {hold->call->site.stack, owner->released.stack}, 1};
    struct finding *finding = findings_add_many(findings, key, SEVERITY_ERROR, 1);
    if (!finding)
        return;
    add_chain(findings, finding, hold);
    finding_add_call(findings, finding, "release", owner->released.function, owner->released);
    finding_explain(finding, "a wait depends on a user event that was released without being set",
                    "No handle to the event is left, so nothing can ever set it.",
                    fix_for(findings, hold, FIX_SET_BEFORE_RELEASE, owner->released));
}

/* Some drivers drop the waiters of a released event; others hang. */
static void on_let_go(struct rules *rules, void *state, const struct call *call)
{
    (void)state;
    struct hold hold = find_hold(&rules->model, call);
    if (hold.root && is_abandoned(&rules->model, hold.root) &&
        hold.root->owner->created.time_ns > rules->model.unmodelled_ns)
        report_abandoned(&rules->findings, &hold);
}

static bool callback_may_yet_act(const struct model *model)
{
    for (const struct callback *callback = model->callbacks; callback; callback = callback->hh.next)
        if (callback->trigger ? callback->trigger->is_resolved || !callback->awaits_completion
                              : !callback->object || !callback->object->retained)
            return true;
    for (const struct actor *actor = model->actors.table; actor; actor = actor->hh.next)
        if (actor->callback && !(actor->call && actor->call->awaited))
            return true;
    return false;
}

static const char *who_could_act(const struct rules *rules, const struct hold *holds, size_t count)
{
    const struct trace_info *info = trace_info(rules->trace);
    size_t blocked_threads = 0;
    for (size_t i = 0; i < count; i++) {
        if (!holds[i].root->owner)
            return "another API may signal the semaphore";
        blocked_threads += !holds[i].call->actor->runs_callbacks;
    }
    if (!info->has_host_hooks)
        return "the program's other threads could not be seen";
    if (info->active_threads > blocked_threads || info->ending == TRACE_EXITED)
        return "another thread was alive and might still have set it";
    if (rules->model.unmodelled_ns > holds[0].root->owner->created.time_ns)
        return "an extension call that clrace does not model might still set it";
    return callback_may_yet_act(&rules->model) ? "a callback might still have set it" : NULL;
}

static void report_stuck(struct rules *rules, const struct hold *holds, size_t count)
{
    enum { LISTED_WAITS = 8 };
    struct findings *findings = &rules->findings;
    const char *helper = who_could_act(rules, holds, count);
    struct finding *finding = findings_add_many(
        findings, (struct finding_key){RULE_DEADLOCK, {holds->call->site.stack}, 2},
        helper ? SEVERITY_WARNING : SEVERITY_ERROR, 1);
    if (!finding)
        return;
    for (size_t i = 0; i < count && i < LISTED_WAITS; i++)
        add_chain(findings, finding, &holds[i]);
    const char *cause = holds->root->owner ? "a user event that was never set"
                                           : "a semaphore that was never signalled";
    finding_explain(finding,
                    count == 1 ? phrase(findings, "a wait depends on %s", cause)
                               : phrase(findings, "%zu waits each depend on %s", count, cause),
                    helper ? phrase(findings,
                                    "The run ended during the wait. This is a warning because %s.",
                                    helper)
                           : "Every thread of the program is blocked, so none is left to set it.",
                    fix_for(findings, holds, FIX_SET_BEFORE_WAIT, holds->call->site));
}

static void on_end(struct rules *rules, void *state)
{
    enum { MAX_WAITS = 1024 };
    overtaking_end(rules, state);
    if (rules_trace_is_partial(rules))
        return;
    bool lacks_flush = missing_flush_stalled_callback(&rules->model);
    ARRAY(struct hold) stuck = {0};
    size_t looked_at = 0;
    for (const struct call *call = rules->model.waits; call && looked_at < MAX_WAITS;
         call = call->next) {
        if (call->awaited->is_resolved || call->awaited->has_failed)
            continue;
        looked_at++;
        struct hold hold = find_hold(&rules->model, call);
        if (hold.root && is_abandoned(&rules->model, hold.root))
            report_abandoned(&rules->findings, &hold);
        else if (hold.root && !lacks_flush)
            ARRAY_PUSH(&stuck, hold);
    }
    if (stuck.count > 0)
        report_stuck(rules, stuck.items, stuck.count);
    ARRAY_FREE(&stuck);
}

const struct checker deadlock_checker = {
    .state_size = sizeof(struct overtaking),
    .on_call = on_call,
    .on_enqueued = on_enqueued,
    .on_started = on_started,
    .on_waited = on_waited,
    .on_let_go = on_let_go,
    .on_end = on_end,
};
