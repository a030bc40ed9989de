#include "replay/hang.h"

#include "kernel/checks/loops.h"
#include "rules/wording.h"

enum { MAX_KINDS = 4096, MAX_BLOCKED_CALLS = 64, LISTED_COMMANDS = 6 };

/* The last of the commands that one place enqueues to one queue, with one kernel. */
struct latest_command {
    uint64_t kind;
    struct command *command;
    UT_hash_handle hh;
};

static void free_latest(struct latest_command *latest)
{
    command_drop(latest->command);
    free(latest);
}

/* The table is in order of enqueue, so a full one loses the oldest. */
void hang_note_command(struct hang *hang, struct command *command)
{
    uint64_t kind = (uint64_t)command->site.stack << 32 | command->queue->object.number;
    kind ^= (uint64_t)(uintptr_t)(command->launch ? command->launch->name : NULL) << 16;
    struct latest_command *latest;
    TABLE_FIND(hang->commands, &kind, latest);
    if (!latest && HASH_COUNT(hang->commands) == MAX_KINDS)
        latest = hang->commands;
    if (latest) {
        HASH_DEL(hang->commands, latest);
        command_drop(latest->command);
    } else {
        latest = NEW(struct latest_command);
    }
    latest->kind = kind;
    latest->command = command_share(command);
    TABLE_ADD(hang->commands, kind, latest);
}

void hang_note_blocked(struct hang *hang, const struct trace_record *record)
{
    if (hang->blocked_calls.count < MAX_BLOCKED_CALLS)
        ARRAY_PUSH(&hang->blocked_calls, site_of(record));
}

static bool is_same_call(struct site a, uint32_t thread, uint64_t time_ns)
{
    return a.thread == thread && a.time_ns == time_ns;
}

void hang_note_return(struct hang *hang, const struct trace_record *record)
{
    size_t kept = 0;
    ARRAY_FOREACH (site, &hang->blocked_calls)
        if (!is_same_call(*site, record->thread, record->entry_ns))
            hang->blocked_calls.items[kept++] = *site;
    hang->blocked_calls.count = kept;
}

static bool is_explained(const struct verdict *verdict, struct site call)
{
    ARRAY_FOREACH (finding, &verdict->findings)
        ARRAY_FOREACH (site, &finding->sites)
            if (finding->rule == RULE_DEADLOCK && is_same_call(call, site->thread, site->time_ns))
                return true;
    return false;
}

static const struct call *wait_at(const struct model *model, struct site site)
{
    const struct call *call = model->waits;
    while (call && !is_same_call(call->site, site.thread, site.time_ns))
        call = call->next;
    return call;
}

/* NULL if the command cannot be what holds the wait. */
static const char *role_towards(const struct call *wait, const struct command *command)
{
    if (wait && is_same_call(wait->site, command->site.thread, command->site.time_ns))
        return NULL;
    if (!wait || !wait->awaited->is_resolved)
        return "pending";
    const struct command *own = wait->awaited->command;
    if (command == own || command_is_known(command, event_viewpoint(wait->awaited)))
        return "awaited";
    /* An out-of-order queue may run its commands in order all the same. */
    bool is_ahead =
        own && own->queue == command->queue && command->site.time_ns < own->site.time_ns;
    return is_ahead ? "ahead" : NULL;
}

/* The unset user event that holds a command back, or NULL. */
static const struct object *gate_of(const struct model *model, const struct command *command)
{
    const struct event *event = model->held;
    while (event && event->command != command)
        event = event->next;
    for (size_t steps = 0; event && event->kind != EVENT_USER && steps < EVENTS_MAX_HELD; steps++) {
        const struct event *held = event;
        event = NULL;
        ARRAY_FOREACH (blocker, &held->blockers)
            if (!(*blocker)->is_resolved)
                event = *blocker;
    }
    return event && event->kind == EVENT_USER ? event->owner : NULL;
}

static void add_loops(struct finding *remark, const struct launch *launch)
{
    static const char *const details[] = {
        [LOOP_ENDS_BY_COUNT] = "the kernel may still be in this loop",
        [LOOP_ENDS_BY_DATA] = "the kernel may be stuck in this loop, which only its data ends",
        [LOOP_NEVER_ENDS] = "the kernel may be stuck in this loop, which has no exit"};
    struct kernel_loops loops = kernel_suspect_loops(launch->code);
    for (size_t i = 0; i < loops.count; i++) {
        finding_add_site(remark, (struct finding_site){.role = "loop",
                                                       .detail = details[loops.end],
                                                       .kernel = launch->name});
        finding_set_place(remark, loops.places[i]);
    }
}

static void add_command(struct rules *rules, struct finding *remark, const char *role,
                        const struct command *command)
{
    struct findings *findings = &rules->findings;
    const struct object *gate = gate_of(&rules->model, command);
    const char *detail = phrase_operation(findings, command, NO_ARGUMENT);
    if (gate) {
        const char *event = phrase(findings, "user %s", phrase_object(findings, gate));
        detail = phrase(findings, "%s, which waits for %s", detail, event);
        finding_add_origin(remark, event, findings_stack(findings, gate->created.stack));
    }
    finding_add_command(findings, remark, role, command, detail);
    if (!gate && command->launch && command->launch->code)
        add_loops(remark, command->launch);
}

/* Gives how many there are. Launches come first, as they are the likeliest not to end. */
static size_t add_commands(const struct hang *hang, struct rules *rules, struct finding *remark,
                           const struct call *wait)
{
    size_t count = 0;
    for (int launches = 1; launches >= 0; launches--) {
        for (const struct latest_command *latest = hang->commands; latest;
             latest = latest->hh.next) {
            const struct command *command = latest->command;
            const char *role = role_towards(wait, command);
            if (role && (command->launch != NULL) == launches && !command_has_ended(command) &&
                ++count <= LISTED_COMMANDS)
                add_command(rules, remark, role, command);
        }
    }
    return count;
}

static void explain(struct findings *findings, struct finding *remark, const char *message,
                    size_t command_count)
{
    const char *text = command_count ? "No thread had seen these commands end." : NULL;
    if (command_count > LISTED_COMMANDS)
        text = phrase(findings, "%s Those from %zu more places are not listed.", text,
                      command_count - LISTED_COMMANDS);
    finding_explain(remark, message, text, (struct fix){0});
}

static void explain_call(const struct hang *hang, struct rules *rules, struct site site)
{
    struct findings *findings = &rules->findings;
    const struct call *wait = wait_at(&rules->model, site);
    struct finding *remark = verdict_add_remark(&findings->verdict);
    finding_add_call(findings, remark, "blocked", NULL, site);
    size_t count = wait ? add_commands(hang, rules, remark, wait) : 0;
    explain(findings, remark,
            phrase(findings, "the run ended while a thread was in %s", site.function), count);
}

/* The program may have been polling, or sleeping until a callback. */
static void explain_pending(const struct hang *hang, struct rules *rules)
{
    struct finding remark = {.count = 1};
    size_t count = add_commands(hang, rules, &remark, NULL);
    if (count == 0)
        return;
    explain(&rules->findings, &remark, "the run ended while commands were pending", count);
    *verdict_add_remark(&rules->findings.verdict) = remark;
}

void hang_finish(struct hang *hang, struct rules *rules)
{
    if (trace_info(rules->trace)->ending == TRACE_KILLED) {
        ARRAY_FOREACH (site, &hang->blocked_calls)
            if (!is_explained(&rules->findings.verdict, *site))
                explain_call(hang, rules, *site);
        if (hang->blocked_calls.count == 0)
            explain_pending(hang, rules);
    }
    TABLE_CLEAR(hang->commands, free_latest);
    ARRAY_FREE(&hang->blocked_calls);
}
