#include "cli/commands/delivery.h"

#include "cli/commands/authorship.h"
#include "cli/commands/subcommand.h"
#include "report/core/merge.h"
#include "report/suppress/hiding.h"

static bool prepare_further(struct delivery *delivery)
{
    const struct options *options = delivery->options;
    delivery->further = alloc_zeroed(options->further_reports.count, sizeof *delivery->further);
    for (size_t i = 0; i < options->further_reports.count; i++) {
        const char *path = options->further_reports.items[i].path;
        if (!output_prepare_further(&delivery->further[i], options, path))
            return false;
        bool collides = outputs_collide(&delivery->further[i], &delivery->output);
        for (size_t j = 0; j < i; j++)
            collides |= outputs_collide(&delivery->further[i], &delivery->further[j]);
        if (collides) {
            complain("%s: --also names a place where another report already goes", path);
            return false;
        }
    }
    return true;
}

bool delivery_open(struct delivery *delivery, const struct options *options, FILE *otherwise)
{
    *delivery = (struct delivery){.options = options};
    char *error = NULL;
    for (size_t i = 0; i < options->suppressions.count && !error; i++)
        error = suppressions_read(&delivery->suppressions, options->suppressions.items[i]);
    if (!complain_of(error) && output_prepare(&delivery->output, options, otherwise) &&
        prepare_further(delivery))
        return true;
    delivery_close(delivery);
    return false;
}

static void note_disabled_rules(const struct options *options, struct report *report)
{
    for (enum rule rule = 0; rule < RULE_COUNT; rule++)
        if (options->disabled[rule])
            report_add_gap(report, (struct gap){.reason = "switched off by --disable",
                                                .unit = "rule",
                                                .count = 1,
                                                .rules = RULE_BIT(rule),
                                                .is_intended = true});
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

static bool write_report(struct output *output, report_writer *write, struct report *report,
                         bool is_complete)
{
    if ((!is_complete && is_outdone(output, report)) || !output_begin(output))
        return false;
    write(report, output->stream);
    return output_finish(output);
}

static bool fails(const struct report *report, enum fail_on level)
{
    if (level == FAIL_ON_NEVER)
        return false;
    if (level == FAIL_ON_ERROR)
        return report_count(report, SEVERITY_ERROR) > 0;
    ARRAY_FOREACH (gap, &report->gaps)
        if (level == FAIL_ON_UNCHECKED && !gap->is_intended)
            return true;
    return report->findings.count > 0;
}

int delivery_send(struct delivery *delivery, struct report *report, bool is_complete)
{
    const struct options *options = delivery->options;
    is_complete &= !report->totals.truncated;
    bool is_main_written = write_report(&delivery->output, options->write, report, is_complete);
    bool are_all_written = is_main_written, needs_summary = *delivery->output.path;
    for (size_t i = 0; i < options->further_reports.count; i++) {
        report_writer *write = options->further_reports.items[i].write;
        are_all_written &= write_report(&delivery->further[i], write, report, is_complete);
        needs_summary &= write != text_write || *delivery->further[i].path;
    }
    if (is_main_written && needs_summary)
        text_write_summary(report, stderr);
    if (!are_all_written)
        return STATUS_BAD_INPUT;
    return fails(report, options->fail_on) ? STATUS_FINDINGS : STATUS_CLEAN;
}

void delivery_close(struct delivery *delivery)
{
    suppressions_free(&delivery->suppressions);
    free(delivery->further);
}
