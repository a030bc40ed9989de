/* barrier-divergence, spin-wait and work-item-race, which kernel/ decides. */
#include "rules/kernel_code.h"

#include "rules/checker.h"
#include "rules/wording.h"

#include <string.h>
#include <xxhash.h>

enum rule kernel_code_rule(const struct kernel_hazard *hazard)
{
    static const enum rule rules[] = {[KERNEL_BARRIER_DIVERGENCE] = RULE_BARRIER_DIVERGENCE,
                                      [KERNEL_SPIN_WAIT] = RULE_SPIN_WAIT,
                                      [KERNEL_WORK_ITEM_RACE] = RULE_WORK_ITEM_RACE};
    return rules[hazard->kind];
}

static enum severity severity_of(const struct kernel_hazard *hazard)
{
    return hazard->proven ? SEVERITY_ERROR : SEVERITY_WARNING;
}

void kernel_code_describe(struct finding *finding, const struct kernel_hazard *hazard,
                          const char *kernel)
{
    finding->rule = kernel_code_rule(hazard);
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

/* By name and lines, so that a kernel built again with other options stays one finding. */
static uint64_t identity_of(const struct kernel_hazard *hazard, const char *kernel)
{
    uint64_t identity = XXH3_64bits(kernel, strlen(kernel));
    for (size_t i = 0; i < hazard->witness_count; i++)
        if (hazard->witnesses[i].place)
            identity += XXH3_64bits(&hazard->witnesses[i].place->line, sizeof(uint32_t));
    return identity;
}

static void report(struct findings *findings, const struct command *command,
                   const struct kernel_hazard *hazard)
{
    const char *kernel = command->launch->name;
    struct finding_key key = {
        kernel_code_rule(hazard), {command->site.stack}, identity_of(hazard, kernel)};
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
    const bool *disabled = findings->options->disabled;
    if (launch->is_empty || (disabled[RULE_BARRIER_DIVERGENCE] && disabled[RULE_SPIN_WAIT] &&
                             disabled[RULE_WORK_ITEM_RACE]))
        return;
    struct kernel_verdict verdict = kernel_check(launch->code, &launch->values);
    for (size_t i = 0; i < verdict.count; i++)
        report(findings, command, &verdict.hazards[i]);
    if (verdict.unchecked)
        findings_add_gap(findings, (struct gap){.reason = verdict.unchecked,
                                                .unit = "launch",
                                                .count = 1,
                                                .rules = rule_set_of_scope(SCOPE_KERNEL_CODE)});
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
