/* deadlock: blocking calls in callbacks, and waits that are still held when the trace ends. */
#include "model/callback.h"
#include "rules/rules.h"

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

void deadlock_on_call(struct rules *rules)
{
    struct findings *findings = &rules->findings;
    const struct trace_record *record = rules->model.record;
    const struct callback *callback = rules->model.actor->callback;
    bool is_native_kernel =
        callback->body && callback->trigger->command->kind == TRACE_NATIVE_KERNEL;
    if (!blocks(record) || is_native_kernel)
        return;
    struct verdict_finding *finding = findings_add_many(
        findings, (struct finding_key){RULE_DEADLOCK, {record->stack}, 0}, SEVERITY_ERROR, 1);
    if (!finding)
        return;
    finding_add_site(finding, "blocks", record->function, site_of(record));
    if (callback->registration.function)
        finding_add_site(finding, "callback", callback->registration.function,
                         callback->registration);
    const char *place = phrase_place(findings, record->stack);
    finding_explain(
        finding, "a callback makes a blocking call",
        "A callback may run on the very thread that the driver needs to finish that call, so "
        "OpenCL leaves this undefined even if it returned here.",
        record->kind == TRACE_ENQUEUE
            ? phrase(findings,
                     "make the call at %s non-blocking, flush its queue, and wait for it outside "
                     "the callback.",
                     place)
            : phrase(findings,
                     "have the callback wake another thread, and make the call at %s there.",
                     place));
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

static void add_chain(struct findings *findings, struct verdict_finding *finding,
                      const struct hold *hold)
{
    finding_add_site(finding, "blocked", hold->call->site.function, hold->call->site);
    const struct object *owner = hold->root->owner;
    const char *cause =
        owner ? phrase(findings, "user %s", phrase_object(findings, owner)) : "a semaphore";
    if (owner)
        finding_add_origin(finding, cause, owner->created.stack);
    const struct command *command = hold->command ? hold->command->command : NULL;
    if (command && command->site.time_ns != hold->call->site.time_ns)
        finding_add_command(findings, finding, "held", command,
                            phrase(findings, "%s, which waits for %s",
                                   phrase_operation(findings, command, NO_ARGUMENT), cause));
}

static const char *fix_for(struct findings *findings, const struct hold *hold, const char *when)
{
    const struct object *owner = hold->root->owner;
    if (!owner)
        return "enqueue a signal for each wait on the semaphore, ahead of any command that needs "
               "it.";
    return phrase(findings, "call clSetUserEventStatus on the event from %s before %s.",
                  phrase_place(findings, owner->created.stack), when);
}

static void report_abandoned(struct findings *findings, const struct hold *hold)
{
    const struct object *owner = hold->root->owner;
    struct finding_key key = {RULE_DEADLOCK, {hold->call->site.stack, owner->released.stack}, 1};
    struct verdict_finding *finding = findings_add_many(findings, key, SEVERITY_ERROR, 1);
    if (!finding)
        return;
    add_chain(findings, finding, hold);
    finding_add_site(finding, "release", owner->released.function, owner->released);
    finding_explain(finding, "a wait depends on a user event that was released without being set",
                    "No handle to the event is left, so nothing can ever set it.",
                    fix_for(findings, hold,
                            phrase(findings, "releasing it at %s",
                                   phrase_place(findings, owner->released.stack))));
}

/* Some drivers drop the waiters of a released event; others hang. */
void deadlock_on_let_go(struct rules *rules, const struct call *call)
{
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
    struct verdict_finding *finding = findings_add_many(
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
                    fix_for(findings, holds,
                            phrase(findings, "the wait at %s, or from a thread that does not wait",
                                   phrase_place(findings, holds->call->site.stack))));
}

void deadlock_on_end(struct rules *rules)
{
    enum { MAX_WAITS = 1024 };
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
