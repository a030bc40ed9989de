#include "rules/rules.h"

struct touch_range rules_touches(struct rules *rules, const struct event *event, size_t operand)
{
    struct operand_touches *range = &rules->operands.items[operand];
    if (!range->are_known) {
        range->are_known = true;
        range->first = rules->touches.count;
        touches_add(&rules->touches, event->command, &event->work.operands.items[operand]);
        range->end = rules->touches.count;
    }
    if (range->first == range->end)
        return (struct touch_range){0};
    return (struct touch_range){rules->touches.items + range->first,
                                rules->touches.items + range->end};
}

bool rules_see_locks(const struct rules *rules)
{
    return trace_info(rules->trace)->has_host_hooks;
}

bool rules_trace_is_partial(const struct rules *rules)
{
    enum trace_ending ending = trace_info(rules->trace)->ending;
    return ending != TRACE_EXITED && ending != TRACE_KILLED;
}

/* No handler is inlined, so that a notice pays for no other handler's frame. */
static __attribute__((noinline)) void on_enqueue(struct rules *rules, const struct event *event)
{
    if (event->command->kind == TRACE_LAUNCH)
        kernel_code_on_launch(rules, event->command);
    else if (command_maps_or_unmaps(event->command))
        mappings_on_enqueue(rules, event);
    host_loans_on_enqueue(rules, event);
}

static __attribute__((noinline)) void on_start(struct rules *rules, const struct event *event)
{
    rules->starts++;
    rules->touches.count = rules->operands.count = 0;
    for (size_t i = 0; i < event->work.operands.count; i++)
        ARRAY_PUSH(&rules->operands, (struct operand_touches){0});
    if (rules->model.objects.counts[TRACE_OBJECT_ALLOCATION] > 0)
        use_after_release_on_start(rules, event);
    if (rules->mappings)
        mapped_access_on_start(rules, event);
    enum trace_command kind = event->command->kind;
    if (kind != TRACE_MAP && kind != TRACE_UNMAP && kind != TRACE_FREE)
        memory_race_on_start(rules, event);
    history_trim(&rules->history, &rules->model);
}

static __attribute__((noinline)) void on_kernel_call(struct rules *rules,
                                                     struct kernel_object *kernel)
{
    kernel_arg_race_on_call(rules, kernel);
    kernel_arg_clobber_on_call(rules, kernel);
}

static __attribute__((noinline)) void on_other_notice(struct rules *rules, enum notice notice,
                                                      void *subject)
{
    switch (notice) {
    case NOTICE_STALE_HANDLE:
        use_after_release_on_handle(rules, subject);
        break;
    case NOTICE_STALE_ARGUMENT:
        use_after_release_on_argument(rules, subject);
        break;
    case NOTICE_BATCH_CHANGED:
        kernel_arg_race_on_batch(rules, subject);
        break;
    case NOTICE_FLUSHED:
        missing_flush_on_flush(rules, subject);
        break;
    case NOTICE_POLLED:
        missing_flush_on_poll(rules, subject);
        break;
    case NOTICE_LET_GO:
        deadlock_on_let_go(rules, subject);
        break;
    case NOTICE_WAITED:
        missing_flush_on_wait(rules, subject);
        break;
    case NOTICE_FREED:
        use_after_release_on_free(rules, subject);
        break;
    default:
        break;
    }
}

static void listen(void *rules, enum notice notice, void *subject)
{
    if (notice == NOTICE_KERNEL_CALL)
        on_kernel_call(rules, subject);
    else if (notice == NOTICE_ENQUEUED)
        on_enqueue(rules, subject);
    else if (notice == NOTICE_STARTED)
        on_start(rules, subject);
    else
        on_other_notice(rules, notice, subject);
}

static void replay(struct rules *rules, const struct trace_step *step)
{
    const struct trace_record *record = step->record;
    if (record->kind == TRACE_BUILD && trace_info(rules->trace)->created_unix_ns)
        kernel_analyzer_set_time(rules->model.kernels,
                                 trace_info(rules->trace)->created_unix_ns + record->entry_ns);
    model_step(&rules->model, step);
    if (step->returns || !rules->model.actor)
        return;
    if (record->kind == TRACE_LOAN)
        host_loans_on_note(rules, &record->loan);
    if (record->kind >= TRACE_CALLBACK)
        return;
    coverage_on_call(rules);
    if (rules->model.actor->callback)
        deadlock_on_call(rules);
    if (record->kind == TRACE_ENQUEUE && record->enqueue.command == TRACE_LAUNCH)
        findings_note_launch(&rules->findings, record->thread, record->stack);
}

struct verdict analysis_run(struct trace *trace, const struct analysis_options *options)
{
    enum { STEPS_PER_PROGRESS = 1 << 14 };
    struct rules rules = {.trace = trace, .findings.options = options};
    struct kernel_analyzer *kernels = kernel_analyzer_new(&options->kernels);
    rules.model = (struct model){.listen = listen, .listener = &rules, .kernels = kernels};

    uint64_t steps = 0;
    for (struct trace_step step; trace_next(trace, &step);) {
        replay(&rules, &step);
        if (++steps % STEPS_PER_PROGRESS == 0 && options->progress)
            options->progress(options->context, trace_progress(trace));
    }
    rules.model.record = NULL;
    deadlock_on_end(&rules);
    missing_flush_on_end(&rules);
    host_loans_on_end(&rules);
    coverage_on_end(&rules);

    mappings_free(&rules);
    history_free(&rules.history);
    ARRAY_FREE(&rules.touches);
    ARRAY_FREE(&rules.operands);
    model_free(&rules.model);
    kernel_analyzer_free(kernels);
    return findings_finish(&rules.findings);
}
