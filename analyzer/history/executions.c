#include "history/executions.h"

#include "kernel/compile/source.h"

#include <glib.h>

/* At level standard a trace earns steps as its program runs. A kernel's first launch may take some
 * even if they are spent. */
enum {
    FIRST_STEPS = 24000000,
    STEPS_PER_MILLISECOND = 4000,
    MOST_STEPS_PER_LAUNCH = 12000000,
    STEPS_OF_FIRST_LAUNCH = 2000000,
    STEPS_PER_RUN = 20000,
    BYTES_PER_STEP = 64,
    MOST_SECONDS = 30,
    MAX_PAST_RUNS = 1 << 16,
    MAX_DEFERRED = 256
};

struct past_run {
    uint64_t key;
    char *shortfall, *remedy;
    UT_hash_handle hh;
};

static const char use_full[] = "use --level full";

static const struct past_run *find_past(const struct executions *executions, uint64_t key)
{
    struct past_run *past;
    TABLE_FIND(executions->past_runs, &key, past);
    return past;
}

static void add_past(struct executions *executions, uint64_t key, struct execution execution)
{
    if (HASH_COUNT(executions->past_runs) >= MAX_PAST_RUNS || find_past(executions, key))
        return;
    struct past_run *past = NEW(struct past_run);
    *past = (struct past_run){.key = key,
                              .shortfall = g_strdup(execution.shortfall),
                              .remedy = g_strdup(execution.remedy)};
    TABLE_ADD(executions->past_runs, key, past);
}

/* False if the budget has no room for the launch. */
static bool choose_limits(const struct executions *executions, const struct trace *trace,
                          const struct command *command, struct execute_limits *limits)
{
    *limits = (struct execute_limits){0};
    if (trace_info(trace)->level == LEVEL_FULL)
        return true;
    uint64_t earned = FIRST_STEPS + command->site.time_ns / 1000000 * STEPS_PER_MILLISECOND;
    uint64_t credit = earned > executions->spent ? earned - executions->spent : 0;
    if (credit < STEPS_OF_FIRST_LAUNCH && find_past(executions, (uintptr_t)command->launch->code))
        return false;
    *limits = (struct execute_limits){
        .steps = MIN(MAX(credit, STEPS_OF_FIRST_LAUNCH), MOST_STEPS_PER_LAUNCH),
        .seconds = MOST_SECONDS};
    return true;
}

static struct execution outcome_of(struct executions *executions,
                                   const struct execute_result *result)
{
    if (result->long_loop) {
        struct kernel_place home = place_at_home(result->long_loop, SEEK_NEARBY);
        char *where = place_phrase(&home);
        free(executions->shortfall);
        executions->shortfall =
            alloc_format("the loop%s had not ended within the budget of this level", where);
        free(where);
        return (struct execution){executions->shortfall, use_full, result};
    }
    if (result->unchecked && result->is_over_limit && executions->data.launch.limits.steps)
        return (struct execution){
            "only a part of it was run on its data, within the budget of this level", use_full,
            result};
    if (result->unchecked && executions->data.lacks_contents)
        return (struct execution){"an earlier command of its command buffer, or an earlier launch, "
                                  "left data that no capture holds",
                                  NULL, result};
    return (struct execution){result->unchecked, result->remedy, result};
}

static bool copies_unset_bytes(const struct execute_result *result)
{
    for (size_t i = 0; i < result->output_count; i++)
        if (result->outputs[i].unset.spans.count)
            return true;
    return false;
}

static bool takes_system_memory(const struct launch *launch)
{
    for (size_t i = 0; i < launch->values.argument_count; i++)
        if (launch->values.arguments[i].form == KERNEL_ARG_MEMORY && !launch->memories[i])
            return true;
    return false;
}

/* What keeps a launch from being run, whatever its capture holds. */
static struct execution refusal_of(const struct executions *executions, const struct trace *trace,
                                   const struct launch *launch)
{
    if (takes_system_memory(launch))
        return (struct execution){
            "an argument points to memory that OpenCL did not allocate, which is not captured",
            "allocate it with clSVMAlloc", NULL};
    if (trace_info(trace)->level == LEVEL_FAST)
        return (struct execution){"level fast captures no data", "use --level standard", NULL};
    if (launch->is_outdated)
        return (struct execution){"its command buffer was updated, which clrace does not follow",
                                  NULL, NULL};
    if (executions->has_lost_variables && kernel_summary(launch->code)->variable_count)
        return (struct execution){
            "a launch that was not analysed may have changed its program's variables", NULL, NULL};
    return (struct execution){0};
}

/* With `only_hazards`, a launch that is equal to one without any is not run again. */
static struct execution run(struct executions *executions, struct trace *trace,
                            struct data_request request, bool only_hazards)
{
    const struct command *command = request.command;
    struct launch_data *data = &executions->data;
    struct execute_limits limits;
    launch_data_clear(data);
    struct execution refusal = refusal_of(executions, trace, command->launch);
    if (refusal.shortfall)
        return refusal;
    if (command->capture && !choose_limits(executions, trace, command, &limits))
        return (struct execution){
            "the budget of this level for running launches on their data was spent", use_full,
            NULL};
    request.capture = trace_capture(trace, command->capture);
    if (request.capture->absence)
        return (struct execution){request.capture->absence, request.capture->remedy, NULL};
    request.contents = &executions->contents;
    launch_data_set(data, &request);
    data->launch.limits = limits;
    executions->spent += data->bytes / BYTES_PER_STEP;
    const struct past_run *past = only_hazards ? find_past(executions, data->key) : NULL;
    if (past)
        return (struct execution){past->shortfall, past->remedy, NULL};
    if (!executions->executor)
        executions->executor = executor_new();
    const struct execute_result *result =
        executor_run(executions->executor, command->launch->code, &data->launch);
    struct execution execution = outcome_of(executions, result);
    executions->spent += result->steps + STEPS_PER_RUN;
    add_past(executions, (uintptr_t)command->launch->code, (struct execution){0});
    if (only_hazards && !result->hazard_count && !copies_unset_bytes(result))
        add_past(executions, data->key, execution);
    return execution;
}

static bool is_replayed(const struct command *command)
{
    return command->queue->host;
}

/* Whether no capture of a later launch would show what the command leaves in the operand. */
static bool leaves_contents(const struct command *command, const struct operand *operand)
{
    return operand->memory && operand->uses & USES_WRITING &&
           (operand->memory->kind == MEMORY_VARIABLE || (is_replayed(command) && command->capture));
}

static const void *output_for(const struct launch_data *data, const struct execute_result *result,
                              const struct memory *memory)
{
    for (size_t i = 0; i < data->memories.count; i++)
        if (data->memories.items[i] == memory && launch_data_keeps_layout(memory)) {
            const char *bytes = result->outputs[data->objects[i].storage].bytes;
            return bytes ? bytes + data->objects[i].offset : NULL;
        }
    for (size_t i = data->storages.count;
         memory->kind == MEMORY_VARIABLE && i < result->output_count; i++)
        if (!strcmp(result->outputs[i].variable, memory->object.name) &&
            result->outputs[i].size == memory->size)
            return result->outputs[i].bytes;
    return NULL;
}

static void note_outputs(struct executions *executions, const struct command *command,
                         const struct work *work, const struct execute_result *result)
{
    ARRAY_FOREACH (operand, &work->operands)
        if (leaves_contents(command, operand))
            contents_set(&executions->contents, operand->memory, command->capture,
                         result ? output_for(&executions->data, result, operand->memory) : NULL);
}

/* Without a trace, it leaves unknown what the command wrote. */
static void take_oldest_deferred(struct executions *executions, struct trace *trace)
{
    struct deferred oldest = executions->deferred.items[0];
    const struct command *command = oldest.command;
    memmove(executions->deferred.items, executions->deferred.items + 1,
            --executions->deferred.count * sizeof oldest);
    struct execution execution = {0};
    if (trace && command->launch && !kernel_summary(command->launch->code)->obstacle)
        execution = run(executions, trace,
                        (struct data_request){.command = command, .work = &oldest.work}, false);
    if (command->kind == TRACE_TRANSFER)
        contents_transfer(&executions->contents, &oldest.work, command->capture,
                          trace ? trace_capture(trace, command->capture) : NULL);
    else
        note_outputs(executions, command, &oldest.work,
                     execution.shortfall ? NULL : execution.result);
    work_clear(&oldest.work);
    command_drop(oldest.command);
}

static void take_all_deferred(struct executions *executions, struct trace *trace)
{
    while (executions->deferred.count)
        take_oldest_deferred(executions, trace);
}

static bool needs_contents(const struct command *command)
{
    return is_replayed(command) || kernel_summary(command->launch->code)->variable_count;
}

struct execution executions_run(struct executions *executions, struct trace *trace,
                                const struct event *event)
{
    struct command *command = event->command;
    if (command->capture && needs_contents(command))
        take_all_deferred(executions, trace);
    struct execution execution = run(
        executions, trace,
        (struct data_request){.command = command, .work = &event->work, .follows_unwritten = true},
        true);
    if (execution.result && !exact_is_known(&executions->exact, command))
        exact_add(&executions->exact, command, &executions->data,
                  execution.shortfall ? NULL : execution.result->footprints);
    return execution;
}

static bool writes_variable(const struct work *work)
{
    ARRAY_FOREACH (operand, &work->operands)
        if (operand->memory && operand->memory->kind == MEMORY_VARIABLE &&
            operand->uses & USES_WRITING)
            return true;
    return false;
}

/* Only variables outlast the run of a command buffer. */
static void end_replay(struct executions *executions, struct trace *trace, uint64_t capture)
{
    size_t own = 0;
    bool is_needed = false;
    ARRAY_FOREACH (deferred, &executions->deferred) {
        own += deferred->command->capture == capture;
        is_needed |= deferred->command->capture != capture || writes_variable(&deferred->work);
    }
    if (own)
        take_all_deferred(executions, is_needed ? trace : NULL);
    contents_end_run(&executions->contents, capture);
}

/* At level full nothing is given up, and no command waits here until its capture has been freed. */
static void defer(struct executions *executions, struct trace *trace, const struct event *event)
{
    bool is_full = trace_info(trace)->level == LEVEL_FULL;
    if (executions->deferred.count == MAX_DEFERRED)
        take_oldest_deferred(executions, is_full ? trace : NULL);
    ARRAY_PUSH(&executions->deferred,
               (struct deferred){command_share(event->command), work_copy(&event->work)});
    if (is_full && !is_replayed(event->command))
        take_all_deferred(executions, trace);
}

void executions_note_writes(struct executions *executions, struct trace *trace,
                            const struct event *event, const struct execute_result *result)
{
    const struct command *command = event->command;
    executions->has_lost_variables |=
        command->launch && kernel_summary(command->launch->code)->obstacle;
    bool leaves_any = false;
    ARRAY_FOREACH (operand, &event->work.operands)
        leaves_any |= leaves_contents(command, operand);
    if (command->kind == TRACE_RUN_COMMAND_BUFFER && command->capture)
        end_replay(executions, trace, command->capture);
    else if (leaves_any && result)
        note_outputs(executions, command, &event->work, result);
    else if (leaves_any)
        defer(executions, trace, event);
}

/* The contents that some launches need are known only while they start. */
static void run_for_footprint(struct executions *executions, struct trace *trace,
                              const struct touch *touch)
{
    struct command *command = touch->command;
    if (!touch->doubt || !command->capture || !command->launch || command->has_raced_data ||
        kernel_summary(command->launch->code)->obstacle || needs_contents(command) ||
        exact_is_known(&executions->exact, command))
        return;
    struct execution execution =
        run(executions, trace, (struct data_request){.command = command}, false);
    exact_add(&executions->exact, command, &executions->data,
              execution.shortfall ? NULL : execution.result->footprints);
}

struct meeting executions_meet(struct executions *executions, struct trace *trace, struct touch *a,
                               struct touch *b)
{
    run_for_footprint(executions, trace, a);
    run_for_footprint(executions, trace, b);
    return exact_meet(&executions->exact, a, b);
}

static void free_past(struct past_run *past)
{
    free(past->shortfall);
    free(past->remedy);
    free(past);
}

void executions_free(struct executions *executions)
{
    take_all_deferred(executions, NULL);
    ARRAY_FREE(&executions->deferred);
    contents_free(&executions->contents);
    exact_free(&executions->exact);
    launch_data_clear(&executions->data);
    TABLE_CLEAR(executions->past_runs, free_past);
    free(executions->shortfall);
    if (executions->executor)
        executor_free(executions->executor);
}
