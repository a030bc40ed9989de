/* pending-at-exit: the program ends by itself with commands that no thread has seen end. */
#include "rules/checker.h"
#include "rules/fixes.h"
#include "rules/wording.h"

enum { FIRST_COMPACTION = 256, MAX_PENDING = 1 << 16 };

struct pending {
    struct command *command;
    bool is_read; /* into host memory, which host-memory-race reports */
};

/* In order of enqueue. Of an in-order queue, only the last counts. */
struct pending_list {
    ARRAY(struct pending) commands;
    size_t next_compaction;
};

/* Programs commonly end on an unmap or a marker, and lose nothing if it never runs. */
static bool does_work(const struct event *event)
{
    enum trace_command kind = event->command->kind;
    return kind == TRACE_LAUNCH || kind == TRACE_NATIVE_KERNEL || kind == TRACE_MAP ||
           (kind == TRACE_TRANSFER && event->work.operands.count > 0);
}

static bool is_read(const struct work *work)
{
    if (work->kind != TRACE_TRANSFER)
        return false;
    ARRAY_FOREACH (operand, &work->operands)
        if (!operand->memory && operand->uses & USES_WRITING)
            return true;
    return false;
}

static __attribute__((noinline)) void compact(struct pending_list *list)
{
    GHashTable *seen = g_hash_table_new(NULL, NULL);
    struct pending *items = list->commands.items;
    size_t count = list->commands.count, first = count;
    for (size_t i = count; i-- > 0;) {
        struct command *command = items[i].command;
        if (command_has_ended(command) || count - first == MAX_PENDING / 2 ||
            (command->is_in_order && !g_hash_table_add(seen, command->place.timeline)))
            command_drop(command);
        else
            items[--first] = items[i];
    }
    g_hash_table_destroy(seen);
    list->commands.count = count - first;
    if (first > 0)
        memmove(items, items + first, list->commands.count * sizeof *items);
    list->next_compaction = 2 * list->commands.count + FIRST_COMPACTION;
}

/* Without an event, a command can be seen to end only together with its lane. */
static bool stands_for(const struct command *later, const struct command *earlier)
{
    return earlier->place.timeline == later->place.timeline &&
           (later->is_in_order || (!later->has_event && !earlier->has_event));
}

static void on_enqueued(struct rules *rules, void *state, const struct event *event)
{
    (void)rules;
    struct pending_list *list = state;
    struct command *command = event->command;
    if (!does_work(event))
        return;
    struct pending fresh = {command_share(command), is_read(&event->work)};
    size_t count = list->commands.count;
    if (count > 0 && stands_for(command, list->commands.items[count - 1].command))
        command_drop(list->commands.items[--list->commands.count].command);
    ARRAY_PUSH(&list->commands, fresh);
    if (list->commands.count > list->next_compaction)
        compact(list);
}

static void report(struct findings *findings, const struct command *command)
{
    struct finding_key key = {RULE_PENDING_AT_EXIT, {command->site.stack}, 0};
    struct finding *finding = findings_add_many(findings, key, SEVERITY_WARNING, 1);
    if (!finding)
        return;
    finding_add_command(findings, finding, "pending", command, NULL);
    finding_explain(
        finding, "the program ends with a command that nothing waited for",
        "It may never run, or still be running while the process is torn down, which crashes some "
        "drivers. Releasing its queue does not wait for it.",
        (struct fix){.kind = FIX_FINISH_BEFORE_EXIT, .first = fix_call_of(findings, command)});
}

static void on_end(struct rules *rules, void *state)
{
    struct pending_list *list = state;
    const struct model *model = &rules->model;
    bool has_exited = trace_info(rules->trace)->ending == TRACE_EXITED;
    compact(list);
    ARRAY_FOREACH (pending, &list->commands) {
        const struct command *command = pending->command;
        if (has_exited && !pending->is_read && command->site.time_ns > model->blind_until &&
            !model_may_be_waiting_for(model, command))
            report(&rules->findings, command);
        command_drop(pending->command);
    }
    ARRAY_FREE(&list->commands);
}

const struct checker pending_at_exit_checker = {
    .state_size = sizeof(struct pending_list),
    .on_enqueued = on_enqueued,
    .on_end = on_end,
};
