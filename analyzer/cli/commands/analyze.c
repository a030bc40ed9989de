#include "cli/commands/batch.h"
#include "cli/commands/delivery.h"
#include "cli/commands/subcommand.h"

static int analyze(const struct options *options)
{
    struct delivery delivery;
    if (!delivery_open(&delivery, options, stdout))
        return STATUS_BAD_INPUT;
    struct traces traces = {0};
    struct report report = {0};
    bool is_complete = true;
    ARRAY_FOREACH (path, &options->operands) {
        char *error = traces_add(&traces, *path);
        if (error)
            report_add_gap(&report, (struct gap){.reason = error});
        is_complete &= !complain_of(error);
    }
    is_complete &= batch_finish(batch_new(&delivery, false), &traces, &report);
    size_t left_out = traces_count_left_out(&traces);
    if (left_out)
        report_add_gap(
            &report, (struct gap){.reason = "written to PATH.NUMBER by other processes of the run",
                                  .remedy = "name those too, or their folder",
                                  .unit = "trace",
                                  .count = left_out});
    delivery_sift(&delivery, &report);
    int status = report.processes.count
                     ? delivery_send(&delivery, &report, is_complete && !report.totals.damaged)
                     : STATUS_BAD_INPUT;
    /* What was found before the damage still holds, but finding nothing proves nothing. */
    is_complete &= !report.totals.damaged || status == STATUS_FINDINGS;
    delivery_close(&delivery);
    report_free(&report);
    traces_free(&traces);
    return is_complete ? status : STATUS_BAD_INPUT;
}

const struct subcommand analyze_command = {
    .name = "analyze",
    .operands = "TRACE|FOLDER...",
    .summary = "report the hazards in recorded traces",
    .description = "Replays traces and reports their hazards on standard output. Equal findings of "
                   "several processes are merged. The exit status is 66 for findings, 2 for bad "
                   "usage or unusable input, and otherwise 0.",
    .options = OPTIONS_OF_REPORTS | OPTION_SEARCH_PATH | OPTION_ARGUMENTS,
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .run = analyze,
};
