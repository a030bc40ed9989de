#include "replay/analysis.h"

#include "base/invariant.h"
#include "replay/coverage.h"
#include "replay/failures.h"
#include "replay/hang.h"
#include "replay/stops.h"
#include "rules/checker.h"

const struct checker no_checker = {0};

static const struct checker *const checkers[] = {
#define RULE(id, name, scope, checker) &(checker),
#include "finding/rules.def"
#undef RULE
};

struct replay {
    struct rules rules;
    void *states[RULE_COUNT];
    struct coverage coverage;
    struct failures failures;
    struct hang hang;
    bool may_be_killed;
    uint64_t next_tick_ns;
    struct recent_calls *recent; /* NULL unless it is wanted, as is the next */
    struct graph_walk *graph;
    const struct analysis_options *options;
};

/* Gives a notice to the checkers that take it. Unrolled, it comes down to their calls alone. */
#define TELL(replay, handler, ...)                                                    \
    _Pragma("GCC unroll 32") for (size_t told = 0; told < RULE_COUNT;                 \
                                  told++) if (checkers[told]->handler) checkers[told] \
        ->handler(&(replay)->rules, (replay)->states[told], ##__VA_ARGS__)

/* No handler is inlined, so that a notice pays for no other handler's frame. */
static __attribute__((noinline)) void on_enqueued(struct replay *replay, const struct event *event)
{
    struct rules *rules = &replay->rules;
    if (command_maps_or_unmaps(event->command))
        mappings_add(&rules->mappings, &rules->findings, rules->model.record, event);
    if (replay->may_be_killed)
        hang_note_command(&replay->hang, event->command);
    TELL(replay, on_enqueued, event);
}

static __attribute__((noinline)) void on_started(struct replay *replay, const struct event *event)
{
    rules_begin_start(&replay->rules, event);
    TELL(replay, on_started, event);
    rules_end_start(&replay->rules, event);
}

static __attribute__((noinline)) void on_kernel_call(struct replay *replay,
                                                     struct kernel_object *kernel)
{
    TELL(replay, on_kernel_call, kernel);
}

static __attribute__((noinline)) void on_other_notice(struct replay *replay, enum notice notice,
                                                      void *subject)
{
    switch (notice) {
    case NOTICE_STALE_HANDLE:
        TELL(replay, on_stale_handle, subject);
        break;
    case NOTICE_STALE_ARGUMENT:
        TELL(replay, on_stale_argument, subject);
        break;
    case NOTICE_BATCH_CHANGED:
        TELL(replay, on_batch_changed, subject);
        break;
    case NOTICE_FLUSHED:
        TELL(replay, on_flushed, subject);
        break;
    case NOTICE_POLLED:
        TELL(replay, on_polled, subject);
        break;
    case NOTICE_LET_GO:
        TELL(replay, on_let_go, subject);
        break;
    case NOTICE_WAITED:
        TELL(replay, on_waited, subject);
        break;
    case NOTICE_FREED:
        TELL(replay, on_freed, subject);
        break;
    default:
        INVARIANT(false); /* Each notice needs a handler in struct checker. */
    }
}

static void listen(void *replay, enum notice notice, void *subject)
{
    if (notice == NOTICE_KERNEL_CALL)
        on_kernel_call(replay, subject);
    else if (notice == NOTICE_ENQUEUED)
        on_enqueued(replay, subject);
    else if (notice == NOTICE_STARTED)
        on_started(replay, subject);
    else
        on_other_notice(replay, notice, subject);
}

/* A long call has begun like any other, however it ends. In a trace that is tailed nothing more can
 * be known at its entry, and the verdict must be the same. */
static __attribute__((noinline)) void enter_failing_call(struct model *model,
                                                         const struct trace_step *step)
{
    struct trace_record *record = (struct trace_record *)step->record;
    int32_t status = record->status;
    if (trace_may_enter_early(record) && record->return_ns - record->entry_ns > TRACE_LONG_WAIT_NS)
        record->status = 0;
    model_step(model, step);
    record->status = status;
}

static __attribute__((noinline)) void finish_map(struct replay *replay)
{
    if (mappings_note_return(&replay->rules.mappings, replay->rules.model.record)) {
        TELL(replay, on_mapped_late);
    }
}

/* Ticks lie at fixed times, so that a trace gives the same verdict whether it is tailed or not.
 * Those that come long after the last step would change nothing. */
static __attribute__((noinline)) void tick_until(struct replay *replay, uint64_t time_ns)
{
    enum { TICK_NS = 250 * 1000 * 1000 };
    replay->rules.model.record = NULL;
    for (; replay->next_tick_ns <= time_ns; replay->next_tick_ns += TICK_NS) {
        TELL(replay, on_tick, replay->next_tick_ns);
        if (replay->next_tick_ns > replay->rules.model.now + CHECKER_PATIENCE_NS)
            replay->next_tick_ns = time_ns - time_ns % TICK_NS;
    }
}

static void take_step(struct replay *replay, const struct trace_step *step)
{
    struct rules *rules = &replay->rules;
    const struct trace_record *record = step->record;
    uint64_t time_ns = step->returns ? record->return_ns : record->entry_ns;
    if (time_ns >= replay->next_tick_ns)
        tick_until(replay, time_ns);
    if (replay->recent && !step->returns)
        recent_calls_take(replay->recent, record, &rules->findings.verdict);
    if (replay->graph)
        graph_step(replay->graph, step);
    if (record->kind == TRACE_BUILD && trace_info(rules->trace)->created_unix_ns)
        kernel_analyzer_set_time(rules->model.kernels,
                                 trace_info(rules->trace)->created_unix_ns + record->entry_ns);
    if (record->status != 0 && !step->returns)
        enter_failing_call(&rules->model, step);
    else
        model_step(&rules->model, step);
    if (step->returns && record->kind == TRACE_ENQUEUE && record->status != 0)
        failures_add(&replay->failures, rules);
    if (step->returns && record->kind == TRACE_ENQUEUE && record->enqueue.command == TRACE_MAP)
        finish_map(replay);
    if (step->returns && replay->hang.blocked_calls.count)
        hang_note_return(&replay->hang, record);
    if (step->returns || !rules->model.actor)
        return;
    if (record->kind >= TRACE_CALLBACK) {
        TELL(replay, on_note);
        return;
    }
    coverage_count_call(&replay->coverage, rules);
    if (record->kind != TRACE_SET_ARG) {
        TELL(replay, on_call);
    }
    if (record->return_ns == TRACE_NEVER)
        hang_note_blocked(&replay->hang, record);
    if (record->kind == TRACE_ENQUEUE && record->enqueue.command == TRACE_LAUNCH)
        findings_note_launch(&rules->findings, record->thread, record->stack);
}

static void begin(struct replay *replay, struct trace *trace,
                  const struct analysis_options *options)
{
    replay->may_be_killed = trace_info(trace)->ending != TRACE_EXITED;
    replay->rules.trace = trace;
    replay->rules.findings.options = &options->findings;
    replay->rules.model = (struct model){
        .listen = listen, .listener = replay, .kernels = kernel_analyzer_new(&options->kernels)};
    kernel_analyzer_recall_answers(replay->rules.model.kernels, trace_attachment(trace));
    replay->recent = options->names_calls ? recent_calls_new(trace) : NULL;
    replay->graph = options->graph ? graph_begin(&replay->rules.model, options->graph) : NULL;
    for (size_t i = 0; i < RULE_COUNT; i++)
        if (checkers[i]->state_size)
            replay->states[i] = alloc_zeroed(1, checkers[i]->state_size);
}

static struct verdict finish(struct replay *replay)
{
    struct rules *rules = &replay->rules;
    rules->model.record = NULL;
    TELL(replay, on_end);
    failures_finish(&replay->failures, rules);
    hang_finish(&replay->hang, rules);
    coverage_finish(&replay->coverage, rules);
    if (replay->recent)
        recent_calls_finish(replay->recent, &rules->findings.verdict);
    if (replay->graph)
        graph_end(replay->graph);
    for (size_t i = 0; i < RULE_COUNT; i++)
        free(replay->states[i]);
    rules_free(rules);
    model_free(&rules->model);
    kernel_analyzer_free(rules->model.kernels);
    return findings_finish(&rules->findings);
}

static void show_progress(void *context)
{
    struct replay *replay = context;
    const struct analysis_options *options = replay->options;
    if (trace_quiet_until(replay->rules.trace))
        tick_until(replay, trace_quiet_until(replay->rules.trace));
    if (options->progress)
        options->progress(options->findings.context, trace_progress(replay->rules.trace),
                          &replay->rules.findings.verdict);
}

struct verdict analysis_run(struct trace *trace, const struct analysis_options *options)
{
    enum { STEPS_PER_PROGRESS = 1 << 14 };
    struct replay replay = {.options = options};
    trace_call_when_idle(trace, show_progress, &replay);
    begin(&replay, trace, options);
    uint64_t steps = 0;
    for (struct trace_step step; trace_next(trace, &step);) {
        take_step(&replay, &step);
        if (++steps % STEPS_PER_PROGRESS == 0)
            show_progress(&replay);
    }
    return finish(&replay);
}
