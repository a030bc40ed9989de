/* What the host itself does to memory that is lent to a command, or that the device owns. The first
 * is host-memory-race, and the second the host's part of mapped-access. */
#include "rules/checker.h"
#include "rules/device_owned.h"
#include "rules/host_loans.h"

struct host_memory {
    struct loans loans;
    struct device_owned owned;
    struct host_accesses accesses;
    uint64_t unguarded_commands; /* at the level `fast` */
};

static bool keeps_host_away(const struct event *event)
{
    bool keeps = event->command->kind == TRACE_MAP;
    ARRAY_FOREACH (operand, &event->work.operands)
        keeps |= operand->memory
                     ? operand->memory->is_on_host || operand->memory->kind == MEMORY_SVM_COARSE
                     : !event->command->is_blocking;
    return keeps;
}

static void on_enqueued(struct rules *rules, void *state, const struct event *event)
{
    struct host_memory *host = state;
    host_loans_note_command(&host->loans, rules, event);
    if (trace_info(rules->trace)->level == LEVEL_FAST)
        host->unguarded_commands += keeps_host_away(event);
    else
        device_owned_note_command(&host->owned, &host->accesses, rules, event);
}

static void on_mapped_late(struct rules *rules, void *state)
{
    device_owned_note_pointer(&((struct host_memory *)state)->owned, rules->model.record);
}

static void on_tick(struct rules *rules, void *state, uint64_t now_ns)
{
    host_accesses_report_overdue(&((struct host_memory *)state)->accesses, rules, now_ns);
}

static void on_note(struct rules *rules, void *state)
{
    struct host_memory *host = state;
    const struct trace_record *record = rules->model.record;
    if (record->kind == TRACE_LOAN)
        host_loans_judge_fate(&host->loans, rules);
    else if (record->kind == TRACE_CALLBACK)
        host_accesses_note_callback(&host->accesses, rules);
    else if (record->kind == TRACE_ACCESS && record->access.custody == TRACE_LENT)
        host_loans_judge_access(&host->loans, &host->accesses, rules);
    else if (record->kind == TRACE_ACCESS && !host_accesses_repeat(&host->accesses, rules))
        device_owned_judge(&host->owned, &host->accesses, rules);
}

/* So that a callback that comes later does not take the place of the wait before this call. */
static void on_call(struct rules *rules, void *state)
{
    struct host_memory *host = state;
    if (host->accesses.early.count)
        host_accesses_report_ended(&host->accesses, rules);
}

static void on_waited(struct rules *rules, void *state, const struct call *call)
{
    host_accesses_note_wait(&((struct host_memory *)state)->accesses, rules, call->site);
}

static void on_polled(struct rules *rules, void *state, struct event *event)
{
    (void)event;
    const struct trace_record *record = rules->model.record;
    if (record->event_status.status <= 0)
        host_accesses_note_wait(&((struct host_memory *)state)->accesses, rules, site_of(record));
}

static void add_gaps(struct rules *rules, const struct host_memory *host)
{
    static const struct {
        const char *reason, *remedy;
    } causes[FORMAT_UNGUARDED_CAUSES] = {
        [FORMAT_OVER_BUDGET] =
            {"the host's own accesses were watched only in a sample of the repeated commands",
             "use --level full"},
        [FORMAT_NO_WATCHPOINTS] =
            {"the host's own accesses to small ranges, and to the edges of large ones, were not "
             "watched: there were no hardware watchpoints",
             "allow perf_event_open, and run without a debugger"},
        [FORMAT_NO_PROTECTION] = {"the host's own accesses within large ranges were not watched: "
                                  "their pages could not be protected safely",
                                  "see 'What it cannot see' in clrace explain host-memory-race"},
        [FORMAT_LIFTED_EARLY] =
            {"the host's own accesses were not watched to the end of a command, as a callback, a "
             "semaphore or shared memory may have told that it had ended",
             NULL},
        [FORMAT_TOO_MANY] = {
            "the host's own accesses were not watched in every byte, as where a "
            "range shares a page with other data",
            "give it whole pages, as from aligned_alloc(4096, ...); a mapping has them if its "
            "buffer wraps such an array"}};
    struct gap gap = {.rules = RULE_BIT(RULE_HOST_MEMORY_RACE) | RULE_BIT(RULE_MAPPED_ACCESS),
                      .unit = "range"};
    for (size_t cause = 0; cause < FORMAT_UNGUARDED_CAUSES; cause++) {
        gap.reason = causes[cause].reason;
        gap.remedy = causes[cause].remedy;
        gap.count = trace_info(rules->trace)->unguarded[cause];
        if (cause == FORMAT_TOO_MANY && !gap.count)
            gap.count = host->owned.lifted_in_vain;
        if (gap.count)
            findings_add_gap(&rules->findings, gap);
    }
    if (host->unguarded_commands)
        findings_add_gap(
            &rules->findings,
            (struct gap){.reason = "the level fast does not watch the host's own accesses",
                         .remedy = "use --level standard",
                         .unit = "command",
                         .count = host->unguarded_commands,
                         .rules = gap.rules});
}

static void on_end(struct rules *rules, void *state)
{
    struct host_memory *host = state;
    device_owned_finish(&host->owned, &host->accesses, rules);
    host_accesses_finish(&host->accesses, rules);
    host_loans_finish(&host->loans, rules);
    add_gaps(rules, host);
}

const struct checker host_memory_checker = {
    .state_size = sizeof(struct host_memory),
    .on_enqueued = on_enqueued,
    .on_call = on_call,
    .on_note = on_note,
    .on_waited = on_waited,
    .on_polled = on_polled,
    .on_mapped_late = on_mapped_late,
    .on_tick = on_tick,
    .on_end = on_end,
};
