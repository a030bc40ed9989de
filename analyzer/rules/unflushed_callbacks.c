#include "rules/unflushed_callbacks.h"

#include "rules/fixes.h"
#include "rules/wording.h"

enum { MAX_EARLY_CALLBACKS = 64 };

struct early_callback {
    struct command *command;
    struct site registration;
    struct stamp began;
    struct stamp heard; /* the step at which a thread first knew of it; nowhere before that */
    bool was_slept_for;
};

static void add(const struct actor *actor, early_callbacks *list)
{
    const struct callback *callback = actor->callback;
    struct command *command = callback && callback->trigger ? callback->trigger->command : NULL;
    if (command && !command->is_void && (callback->awaits_completion || callback->body) &&
        !command_is_flushed(command) && list->count < MAX_EARLY_CALLBACKS)
        ARRAY_PUSH(list, (struct early_callback){.command = command_share(command),
                                                 .registration = callback->registration,
                                                 .began = actor->stamp});
}

void unflushed_callbacks_take_note(struct rules *rules, early_callbacks *list)
{
    const struct trace_record *record = rules->model.record;
    const struct actor *actor = rules->model.actor;
    if (record->kind == TRACE_CALLBACK)
        add(actor, list);
    if (record->kind != TRACE_SYNC || actor->runs_callbacks)
        return;
    ARRAY_FOREACH (early, list) {
        if (early->heard.timeline || stamp_is_retired(early->began) ||
            !actor_knows(actor, early->began))
            continue;
        early->heard = actor->stamp;
        early->was_slept_for = record->sync.has_slept;
    }
}

static void report(struct rules *rules, const struct command *command, struct site registration,
                   const char *weakness)
{
    struct findings *findings = &rules->findings;
    struct finding_key key = {RULE_MISSING_FLUSH, {registration.stack, command->site.stack}, 1};
    struct finding *finding = command->site.time_ns > rules->model.unmodelled_ns
                                  ? findings_add_many(findings, key, SEVERITY_WARNING, 1)
                                  : NULL;
    if (!finding)
        return;
    finding_add_command(findings, finding, "unflushed", command, NULL);
    if (registration.time_ns != command->site.time_ns)
        finding_add_call(findings, finding, "callback", registration.function, registration);
    finding_explain(finding,
                    "the host relies on the callback of a command whose queue was not flushed",
                    phrase(findings,
                           "A driver need not start a command until its queue is flushed, and then "
                           "its callback never comes. This is a warning because %s.",
                           weakness),
                    (struct fix){.kind = FIX_FLUSH, .first = fix_call_of(findings, command)});
}

void unflushed_callbacks_forget(early_callbacks *list, const struct queue *queue)
{
    size_t kept = 0;
    ARRAY_FOREACH (early, list) {
        if (early->command->queue == queue)
            command_drop(early->command);
        else
            list->items[kept++] = *early;
    }
    list->count = kept;
}

/* A thread can hear of a callback by chance, through any lock. It counts only if the thread slept
 * for it, or if the program would never have flushed but for releasing the queue. */
void unflushed_callbacks_take_flush(struct rules *rules, early_callbacks *list,
                                    const struct queue *queue)
{
    ARRAY_FOREACH (early, list)
        if (early->command->queue == queue &&
            (early->was_slept_for || rules->model.record->kind == TRACE_RELEASE) &&
            actor_knows(rules->model.actor, early->heard))
            report(rules, early->command, early->registration,
                   "something else might have woken the thread in time to flush");
    unflushed_callbacks_forget(list, queue);
}

void unflushed_callbacks_end(struct rules *rules, early_callbacks *list,
                             const struct callback *stalled)
{
    static const char unseen[] = "clrace cannot see whether a thread waits for the callback";
    enum trace_ending ending = trace_info(rules->trace)->ending;
    ARRAY_FOREACH (early, list) {
        if (ending == TRACE_EXITED)
            report(rules, early->command, early->registration, unseen);
        command_drop(early->command);
    }
    ARRAY_FREE(list);
    if (stalled && ending == TRACE_KILLED && !rules->model.waits)
        report(rules, stalled->trigger->command, stalled->registration, unseen);
}
