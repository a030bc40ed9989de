/* The rules about the code within one launch. kernel/ settles what it can without data, and the
 * rest is left to a run on the launch's capture. */
#include "kernel/checks/executed.h"
#include "rules/checker.h"
#include "rules/kernel_findings.h"
#include "rules/kernel_gaps.h"

#include <utlist.h>

enum { MAX_WITHHELD = 4096 };

/* What a run found. It waits until the launch has ended, as only then is it known that no other
 * command raced with its capture. */
struct withheld {
    struct command *command;
    struct hazards hazards;
    struct blamed_memory *blamed; /* by hazard */
    rule_set settled;             /* what the run has answered for the whole launch */
    struct withheld *prev, *next;
};

struct kernel_code_state {
    rule_set wanted; /* 0 until the first launch */
    struct unwritten unwritten;
    struct withheld *withheld;
    size_t withheld_count;
    uint64_t unstarted; /* open launches */
    struct open_tally *gaps;
};

static rule_set wanted_rules(const struct rules *rules, struct kernel_code_state *state)
{
    for (unsigned rule = state->wanted ? RULE_COUNT : 0; rule < RULE_COUNT; rule++)
        if (rule_scope(rule) == SCOPE_KERNEL_CODE && !rules->findings.options->disabled[rule])
            state->wanted |= RULE_BIT(rule);
    return state->wanted;
}

static bool has_code(const struct launch *launch)
{
    return launch && !kernel_summary(launch->code)->obstacle;
}

static rule_set open_rules(const struct kernel_verdict *verdict)
{
    rule_set open = 0;
    for (size_t i = 0; i < verdict->question_count; i++)
        open |= verdict->questions[i].rules;
    return open;
}

static struct memory *memory_of_argument(const struct launch *launch, uint32_t argument)
{
    return argument < launch->values.argument_count ? launch->memories[argument] : NULL;
}

static void on_enqueued(struct rules *rules, void *own_state, const struct event *event)
{
    struct kernel_code_state *state = own_state;
    struct findings *findings = &rules->findings;
    struct launch *launch = event->command->launch;
    if (event->command->kind != TRACE_LAUNCH)
        return;
    findings->verdict.totals.launches++;
    if (!has_code(launch)) {
        const struct kernel_summary *summary = launch ? kernel_summary(launch->code) : NULL;
        findings->verdict.totals.launches_without_source++;
        if (summary)
            findings_add_gap(findings, (struct gap){.reason = summary->obstacle,
                                                    .remedy = summary->remedy,
                                                    .unit = "launch",
                                                    .count = 1});
        return;
    }
    rule_set wanted = wanted_rules(rules, state);
    if (launch->is_empty || !wanted)
        return;
    struct kernel_verdict verdict = kernel_check(launch->code, &launch->values);
    for (size_t i = 0; i < verdict.count; i++)
        kernel_finding_add(findings, event->command, &verdict.hazards[i],
                           &(struct blamed_memory){
                               .memory = memory_of_argument(launch, verdict.hazards[i].argument)});
    launch->is_open |= open_rules(&verdict) & wanted || verdict.has_weak_warning;
    state->unstarted += launch->is_open;
}

static void release(struct findings *findings, struct kernel_code_state *state,
                    struct withheld *withheld)
{
    const struct command *command = withheld->command;
    DL_DELETE(state->withheld, withheld);
    state->withheld_count--;
    if (command->has_raced_data && withheld->settled) {
        char *subject = alloc_format("kernel %s", command->launch->name);
        kernel_gaps_add(
            &state->gaps, (struct open_question){withheld->settled, subject, NULL},
            (struct execution){
                "another command can write its data while it runs, so the capture proves nothing",
                "order the two commands", NULL});
        findings->verdict.totals.launches_partly_checked++;
        free(subject);
    }
    for (size_t i = 0; i < withheld->hazards.list.count; i++) {
        if (!command->has_raced_data && !command->is_void)
            kernel_finding_add(findings, command, &withheld->hazards.list.items[i],
                               &withheld->blamed[i]);
        memory_drop(withheld->blamed[i].memory);
    }
    hazards_free(&withheld->hazards);
    command_drop(withheld->command);
    free(withheld->blamed);
    free(withheld);
}

static struct blamed_memory blame(const struct rules *rules, const struct kernel_code_state *state,
                                  const struct kernel_hazard *hazard)
{
    const struct launch_data *data = &rules->executions.data;
    if (hazard->object >= data->memories.count)
        return (struct blamed_memory){.memory = NULL};
    struct memory *memory = data->memories.items[hazard->object];
    const struct unwritten_origin *origin =
        hazard->rule == RULE_UNINITIALIZED_READ
            ? unwritten_origin_at(&state->unwritten, memory, (uint64_t)hazard->offset)
            : NULL;
    struct blamed_memory blamed = {.memory = memory_share(memory)};
    if (origin)
        blamed.origin = *origin;
    return blamed;
}

static void withhold(struct rules *rules, struct kernel_code_state *state, struct command *command,
                     const struct execute_result *result, rule_set settled)
{
    struct withheld *withheld = NEW(struct withheld);
    const struct launch *launch = command->launch;
    withheld->command = command_share(command);
    withheld->settled = settled;
    if (result && result->hazard_count) {
        struct kernel_verdict known = kernel_check(launch->code, &launch->values);
        executed_hazards(launch->code, &launch->values, &known, result, &withheld->hazards);
    }
    withheld->blamed = alloc_zeroed(withheld->hazards.list.count, sizeof *withheld->blamed);
    for (size_t i = 0; i < withheld->hazards.list.count; i++)
        withheld->blamed[i] = blame(rules, state, &withheld->hazards.list.items[i]);
    DL_APPEND(state->withheld, withheld);
    if (++state->withheld_count > MAX_WITHHELD)
        release(&rules->findings, state, state->withheld);
}

/* Gives the result if the launch was run to its end. */
static const struct execute_result *run_on_data(struct rules *rules,
                                                struct kernel_code_state *state,
                                                const struct event *event,
                                                struct unwritten_read read)
{
    const struct launch *launch = event->command->launch;
    struct execution execution = executions_run(&rules->executions, rules->trace, event);
    struct kernel_verdict verdict = {0};
    if (launch->is_open) {
        verdict = kernel_check(launch->code, &launch->values);
        state->unstarted -= state->unstarted > 0;
    }
    rule_set open = (open_rules(&verdict) & state->wanted) |
                    (read.operand ? RULE_BIT(RULE_UNINITIALIZED_READ) : 0);
    rules->findings.verdict.totals.launches_partly_checked += open && execution.shortfall;
    for (size_t i = 0; execution.shortfall && i < verdict.question_count; i++)
        kernel_gaps_add(&state->gaps,
                        (struct open_question){verdict.questions[i].rules & open,
                                               verdict.questions[i].subject,
                                               verdict.questions[i].place},
                        execution);
    if (execution.shortfall && read.operand)
        kernel_gaps_add_read(&state->gaps, launch, read, execution);
    if (execution.result || !execution.shortfall)
        withhold(rules, state, event->command, execution.result, execution.shortfall ? 0 : open);
    return execution.shortfall ? NULL : execution.result;
}

static void follow_copied_bytes(struct rules *rules, struct kernel_code_state *state,
                                const struct command *command, const struct execute_result *result)
{
    const struct launch_data *data = &rules->executions.data;
    for (size_t i = 0; i < data->memories.count; i++) {
        struct memory *memory = data->memories.items[i];
        struct execute_unset_copy copy = result->outputs[data->objects[i].storage].unset;
        struct unwritten_origin origin = {command->site, NULL, copy.source.name, copy.place};
        if (copy.source.object < data->memories.count)
            origin.source = data->memories.items[copy.source.object];
        uint64_t base = memory->offset - data->objects[i].offset;
        for (size_t k = 0; k < copy.spans.count && launch_data_keeps_layout(memory); k++) {
            struct execute_span span = copy.spans.items[k];
            for (uint64_t row = 0; row < span.count && row < UNWRITTEN_MAX_RUNS; row++) {
                uint64_t first = base + span.start + row * span.stride;
                unwritten_spread(&state->unwritten, memory->root, first, first + span.size, origin);
            }
        }
    }
}

static void on_started(struct rules *rules, void *own_state, const struct event *event)
{
    struct kernel_code_state *state = own_state;
    const struct launch *launch = event->command->launch;
    bool follows_unwritten = wanted_rules(rules, state) & RULE_BIT(RULE_UNINITIALIZED_READ);
    bool is_near_unwritten =
        follows_unwritten && unwritten_is_near(&state->unwritten, &rules->model, event);
    struct unwritten_read read = {0};
    if (is_near_unwritten && has_code(launch))
        read = unwritten_find_read(&state->unwritten, event);
    const struct execute_result *result = NULL;
    if (read.operand || (launch && launch->is_open))
        result = run_on_data(rules, state, event, read);
    if (is_near_unwritten)
        unwritten_apply(&state->unwritten, event, read);
    if (result && !result->hazard_count && follows_unwritten)
        follow_copied_bytes(rules, state, event->command, result);
    executions_note_writes(&rules->executions, rules->trace, event, result);
}

static void on_call(struct rules *rules, void *own_state)
{
    struct kernel_code_state *state = own_state;
    while (state->withheld && command_has_ended(state->withheld->command))
        release(&rules->findings, state, state->withheld);
}

/* A launch that no thread waits for must not keep the findings of later ones back. */
static void on_tick(struct rules *rules, void *own_state, uint64_t now_ns)
{
    (void)now_ns;
    struct kernel_code_state *state = own_state;
    struct withheld *withheld, *next;
    DL_FOREACH_SAFE (state->withheld, withheld, next)
        if (command_has_ended(withheld->command))
            release(&rules->findings, state, withheld);
}

static void on_end(struct rules *rules, void *own_state)
{
    struct kernel_code_state *state = own_state;
    while (state->withheld)
        release(&rules->findings, state, state->withheld);
    kernel_gaps_finish(&state->gaps, &rules->findings);
    rules->findings.verdict.totals.launches_partly_checked += state->unstarted;
    if (state->unstarted)
        findings_add_gap(
            &rules->findings,
            (struct gap){.reason = "it never started, so it could not be checked on its data",
                         .unit = "launch",
                         .count = state->unstarted,
                         .rules = state->wanted});
    unwritten_free(&state->unwritten);
}

const struct checker kernel_code_checker = {
    .state_size = sizeof(struct kernel_code_state),
    .on_call = on_call,
    .on_enqueued = on_enqueued,
    .on_started = on_started,
    .on_tick = on_tick,
    .on_end = on_end,
};
