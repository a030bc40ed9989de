#include "cli/commands/delivery.h"

#include "cli/commands/authorship.h"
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

void delivery_sift(struct delivery *delivery, struct report *report)
{
    const struct options *options = delivery->options;
    report->search_paths = options->search_paths.items;
    report->search_path_count = options->search_paths.count;
    note_disabled_rules(options, report);
    report_merge_findings(report);
    suppressions_apply(&delivery->suppressions, report);
}

/* A baseline must list every finding, and a report of nothing is worth less than any other. */
static bool is_outdone(const struct output *output, const struct report *report)
{
    enum authorship old = *output->path ? authorship_of(output->path) : AUTHORSHIP_NONE;
    bool is_kept = old == AUTHORSHIP_BASELINE ||
                   (old == AUTHORSHIP_REPORT && !report->processes.count && !report->subject);
    if (is_kept)
        complain("%s stays as it is, since not all went well", output->path);
    return is_kept;
}

int delivery_send(struct delivery *delivery, struct report *report, bool is_complete)
{
    const struct options *options = delivery->options;
    if ((!is_complete && is_outdone(&delivery->output, report)) || !output_begin(&delivery->output))
        return STATUS_BAD_INPUT;
    options->write(report, delivery->output.stream);
    if (!output_finish(&delivery->output))
        return STATUS_BAD_INPUT;
    if (*delivery->output.path)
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
