/* The rules about the code within one launch, which kernel/ decides. */
#include "rules/kernel_code.h"

#include "rules/checker.h"
#include "rules/wording.h"

#include <string.h>
#include <xxhash.h>

static enum severity severity_of(const struct kernel_hazard *hazard)
{
    return hazard->proven ? SEVERITY_ERROR : SEVERITY_WARNING;
}

void kernel_code_describe(struct finding *finding, const struct kernel_hazard *hazard,
                          const char *kernel)
{
    finding->rule = hazard->rule;
    finding->severity = severity_of(hazard);
    finding_explain(finding, hazard->message, hazard->explanation,
                    (struct fix){.kind = FIX_ADVICE, .subject = hazard->fix});
    for (size_t i = 0; i < hazard->witness_count; i++) {
        const struct kernel_witness *witness = &hazard->witnesses[i];
        finding_add_site(finding, (struct finding_site){.role = witness->role,
                                                        .detail = witness->detail,
                                                        .kernel = kernel});
        finding_set_place(finding, witness->place);
    }
}

/* By the kernel's name, so that one built again with other options stays one finding. The launch
 * matters only where it may have passed the wrong object. */
static struct finding_key key_of(const struct command *command, const struct kernel_hazard *hazard)
{
    const char *kernel = command->launch->name;
    bool blames_launch = hazard->argument != NO_HAZARD_ARGUMENT;
    return (struct finding_key){hazard->rule,
                                {blames_launch ? command->site.stack : 0},
                                XXH3_64bits_withSeed(kernel, strlen(kernel), hazard->bug)};
}

static void report(struct findings *findings, const struct command *command,
                   const struct kernel_hazard *hazard)
{
    const struct launch *launch = command->launch;
    const char *kernel = launch->name;
    struct finding_key key = key_of(command, hazard);
    struct finding *finding =
        findings_add(findings, key, severity_of(hazard), command->site.time_ns);
    if (!finding)
        return;
    kernel_code_describe(finding, hazard, kernel);
    ARRAY_FOREACH (site, &finding->sites) {
        site->call = finding_text(finding, command->site.function);
        site->thread = command->site.thread;
        site->time_ns = command->site.time_ns;
    }
    finding_add_command(findings, finding, "launch", command, NULL);
    if (hazard->argument < launch->values.argument_count && launch->memories[hazard->argument])
        finding_add_object(findings, finding, &launch->memories[hazard->argument]->object);
}

static void check_launch(struct rules *rules, const struct command *command)
{
    struct findings *findings = &rules->findings;
    const struct launch *launch = command->launch;
    const struct kernel_summary *summary = launch ? kernel_summary(launch->code) : NULL;
    findings->verdict.totals.launches++;
    if (!summary || summary->obstacle) {
        findings->verdict.totals.launches_without_source++;
        if (summary)
            findings_add_gap(findings, (struct gap){.reason = summary->obstacle,
                                                    .remedy = summary->remedy,
                                                    .unit = "launch",
                                                    .count = 1});
        return;
    }
    rule_set wanted = rule_set_of_scope(SCOPE_KERNEL_CODE);
    for (size_t rule = 0; rule < RULE_COUNT; rule++)
        wanted &= ~(findings->options->disabled[rule] ? RULE_BIT(rule) : 0);
    if (launch->is_empty || !wanted)
        return;
    struct kernel_verdict verdict = kernel_check(launch->code, &launch->values);
    for (size_t i = 0; i < verdict.count; i++)
        report(findings, command, &verdict.hazards[i]);
    bool is_partial = false;
    for (size_t i = 0; i < verdict.question_count; i++) {
        struct open_question question = {verdict.questions[i].rules & wanted,
                                         verdict.questions[i].subject};
        if (!question.rules)
            continue;
        char *reason = open_question_phrase(&question);
        findings_add_gap(
            findings,
            (struct gap){.reason = reason, .unit = "launch", .count = 1, .rules = question.rules});
        free(reason);
        is_partial = true;
    }
    findings->verdict.totals.launches_partly_checked += is_partial;
}

static void on_enqueued(struct rules *rules, void *state, const struct event *event)
{
    (void)state;
    if (event->command->kind == TRACE_LAUNCH)
        check_launch(rules, event->command);
}

const struct checker kernel_code_checker = {
    .on_enqueued = on_enqueued,
};
