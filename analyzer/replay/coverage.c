#include "replay/coverage.h"

struct thread_seen {
    uint64_t id;
    UT_hash_handle hh;
};

static void count_thread(struct coverage *coverage, struct rules *rules, uint64_t id)
{
    enum { KEPT_THREADS = 1 << 16 };
    struct thread_seen *thread;
    TABLE_FIND(coverage->threads, &id, thread);
    if (thread)
        return;
    rules->findings.verdict.totals.threads++;
    if (HASH_COUNT(coverage->threads) >= KEPT_THREADS)
        return;
    thread = NEW(struct thread_seen);
    thread->id = id;
    TABLE_ADD(coverage->threads, id, thread);
}

void coverage_count_call(struct coverage *coverage, struct rules *rules)
{
    const struct trace_record *record = rules->model.record;
    struct actor *actor = rules->model.actor;
    rules->findings.verdict.totals.calls++;
    if (!actor->has_called) {
        actor->has_called = true;
        count_thread(coverage, rules, record->thread);
    }
    if (record->kind != TRACE_UNMODELLED)
        return;
    char *reason = alloc_format("clrace does not model %s", record->function);
    findings_add_gap(&rules->findings,
                     (struct gap){.reason = reason,
                                  .remedy = "findings that span such a call are only warnings",
                                  .unit = "call",
                                  .count = 1});
    free(reason);
}

static void add_model_gaps(struct rules *rules)
{
    static const char preload[] = "preload clrace from the start of the program";
    static const char wait_more[] = "wait for earlier commands now and then";
    static const struct {
        const char *reason, *remedy, *unit;
    } gaps[MODEL_GAP_COUNT] = {
        [MODEL_GAP_QUEUE] = {"a queue's creation was not seen, so it is taken to be in-order",
                             preload, NULL},
        [MODEL_GAP_MEMORY] = {"the creation of a memory object was not seen", preload, "command"},
        [MODEL_GAP_KERNEL] = {"the creation of the kernel was not seen", preload, "launch"},
        [MODEL_GAP_EVENT] = {"an event was not seen being made, or was forgotten among too many",
                             "release events that are no longer needed", "call"},
        [MODEL_GAP_HELD] = {"too many commands waited for user events to follow them all",
                            wait_more, NULL},
        [MODEL_GAP_ACTOR] = {"the trace has more threads than clrace follows", NULL, "call"},
        [MODEL_GAP_UPDATED] = {"clrace does not follow updates to a command buffer",
                               "its launches keep their first arguments and give only warnings",
                               "call"},
        [MODEL_GAP_COMMAND_BUFFER] = {"a command buffer is unknown or holds too many commands",
                                      NULL, "command"}};
    for (size_t i = 0; i < MODEL_GAP_COUNT; i++)
        if (rules->model.gaps[i])
            findings_add_gap(&rules->findings,
                             (struct gap){.reason = gaps[i].reason,
                                          .remedy = gaps[i].remedy,
                                          .unit = gaps[i].unit,
                                          .count = gaps[i].unit ? rules->model.gaps[i] : 0});
    if (rules->history.incomplete_searches || rules->model.timelines.retired_unfinished)
        findings_add_gap(
            &rules->findings,
            (struct gap){
                .reason = "so many commands were pending at once that not every pair was compared",
                .remedy = wait_more});
}

static void add_trace_gaps(struct rules *rules)
{
    struct findings *findings = &rules->findings;
    const struct trace_info *info = trace_info(rules->trace);
    if (info->ending == TRACE_CAPPED)
        findings_add_gap(
            findings,
            (struct gap){.reason = "the trace is partial: recording stopped at CLRACE_MAX_SIZE",
                         .remedy = "raise that limit"});
    if (info->ending == TRACE_NO_ROOM)
        findings_add_gap(findings,
                         (struct gap){.reason = "the trace is partial: recording stopped early, "
                                                "for a cause that was printed then"});
    if (info->ending == TRACE_DAMAGED)
        findings_add_gap(
            findings,
            (struct gap){.reason =
                             phrase(findings,
                                    "the trace ends early and was analysed as far as it goes: %s",
                                    info->damage)});
    if (info->late_steps)
        findings_add_gap(
            findings,
            (struct gap){
                .reason =
                    "its thread stalled as it was recorded, so it was analysed after later calls",
                .remedy = "record the program, and analyse the trace afterwards",
                .unit = "call",
                .count = info->late_steps});
    if (info->ending == TRACE_KILLED)
        findings_add_gap(
            findings,
            (struct gap){
                .reason = "the program was killed or left without its exit handlers, so the trace "
                          "ends at its last call"});
    if (info->unwatched_loans)
        findings_add_gap(
            findings,
            (struct gap){.reason =
                             "host memory that a command reads could not be watched for changes",
                         .remedy = "if the program runs in a sandbox, allow it process_vm_readv",
                         .unit = "range",
                         .count = info->unwatched_loans,
                         .rules = RULE_BIT(RULE_HOST_MEMORY_RACE)});
    if (!info->has_host_hooks)
        findings_add_gap(
            findings,
            (struct gap){
                .reason =
                    "clrace ran only as an OpenCL layer, so it saw no locks, threads or frees: "
                    "races between threads are reported only if they are proven",
                .remedy = "use clrace run or LD_PRELOAD"});
}

void coverage_finish(struct coverage *coverage, struct rules *rules)
{
    struct verdict *verdict = &rules->findings.verdict;
    verdict->totals.commands = rules->model.command_count;
    verdict->totals.queues = rules->model.objects.counts[TRACE_OBJECT_QUEUE];
    verdict->totals.truncated = rules_trace_is_partial(rules);
    add_trace_gaps(rules);
    add_model_gaps(rules);
    for (const struct device *device = rules->model.devices; device; device = device->hh.next) {
        const struct trace_bytes *platform = &device->facts.platform, *name = &device->facts.name;
        if (device->has_queue && device->facts.root == device->address)
            ARRAY_PUSH(&verdict->devices,
                       arena_keep(&verdict->arena,
                                  alloc_format("%.*s: %.*s", (int)platform->size,
                                               (const char *)platform->data, (int)name->size,
                                               (const char *)name->data)));
    }
    TABLE_CLEAR(coverage->threads, free);
}
