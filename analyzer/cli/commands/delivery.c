#include "cli/commands/delivery.h"

#include "cli/commands/subcommand.h"
#include "report/core/merge.h"

bool delivery_open(struct delivery *delivery, const struct options *options, FILE *otherwise)
{
    *delivery = (struct delivery){.options = options};
    char *error = NULL;
    for (size_t i = 0; i < options->suppressions.count && !error; i++)
        error = suppressions_read(&delivery->suppressions, options->suppressions.items[i]);
    if (!complain_of(error) && output_prepare(&delivery->output, options, otherwise))
        return true;
    suppressions_free(&delivery->suppressions);
    return false;
}

static void note_disabled_rules(const struct options *options, struct report *report)
{
    for (enum rule rule = 0; rule < RULE_COUNT; rule++)
        if (options->disabled[rule])
            report_add_gap(report, (struct gap){.reason = "switched off by --disable",
                                                .unit = "rule",
                                                .count = 1,
                                                .rules = RULE_BIT(rule)});
}

int delivery_send(struct delivery *delivery, struct report *report)
{
    const struct options *options = delivery->options;
    report->search_paths = options->search_paths.items;
    report->search_path_count = options->search_paths.count;
    note_disabled_rules(options, report);
    report_merge_findings(report);
    suppressions_apply(&delivery->suppressions, report);
    if (!output_begin(&delivery->output))
        return STATUS_BAD_INPUT;
    options->write(report, delivery->output.stream);
    if (!output_finish(&delivery->output))
        return STATUS_BAD_INPUT;
    if (delivery->output.path)
        text_write_summary(report, stderr);
    size_t failures = options->fail_on == FAIL_ON_WARNING ? report->findings.count
                      : options->fail_on == FAIL_ON_ERROR ? report_count(report, SEVERITY_ERROR)
                                                          : 0;
    return failures ? STATUS_FINDINGS : STATUS_CLEAN;
}

void delivery_close(struct delivery *delivery)
{
    suppressions_free(&delivery->suppressions);
}
