/* barrier-divergence, spin-wait and work-item-race, which kernel/ decides. */
#include "rules/kernel_code.h"

#include "rules/rules.h"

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

void kernel_code_describe(struct verdict_finding *finding, const struct kernel_hazard *hazard,
                          const char *kernel)
{
    finding->rule = kernel_code_rule(hazard);
    finding->severity = severity_of(hazard);
    finding_explain(finding, hazard->message, hazard->explanation, hazard->fix);
    for (size_t i = 0; i < hazard->witness_count; i++) {
        const struct kernel_witness *witness = &hazard->witnesses[i];
        struct verdict_site *site =
            finding_add_site(finding, witness->role, witness->detail, (struct site){0});
        site->kernel = alloc_string(kernel);
        site_set_source(site, witness->place);
    }
}

/* By name and timelines, so that a kernel built again with other options stays one finding. */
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
    struct verdict_finding *finding =
        findings_add(findings, key, severity_of(hazard), command->site.time_ns);
    if (!finding)
        return;
    kernel_code_describe(finding, hazard, kernel);
    ARRAY_FOREACH (site, &finding->sites) {
        site->call = alloc_string(command->site.function);
        site->thread = command->site.thread;
        site->time_ns = command->site.time_ns;
    }
    finding_add_command(findings, finding, "launch", command, NULL);
}

void kernel_code_on_launch(struct rules *rules, const struct command *command)
{
    struct findings *findings = &rules->findings;
    const struct launch *launch = command->launch;
    const struct kernel_summary *summary = launch ? kernel_summary(launch->code) : NULL;
    findings->verdict.totals.launches++;
    if (!summary || summary->obstacle) {
        findings->verdict.totals.launches_without_source++;
        if (summary)
            findings_add_gap(findings, summary->obstacle, summary->remedy, "launch", 1);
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
        findings_add_gap(findings, verdict.unchecked, NULL, "launch", 1);
}
