#include "cli/delivery.h"

#include "cli/command.h"

bool delivery_open(struct delivery *delivery, const struct options *options, FILE *otherwise)
{
    *delivery = (struct delivery){.options = options};
    char *error = NULL;
    for (size_t i = 0; i < options->suppressions.count && !error; i++)
        error = suppressions_read(&delivery->suppressions, options->suppressions.items[i]);
    if (!complain_of(error) && output_open(&delivery->output, options, otherwise))
        return true;
    suppressions_free(&delivery->suppressions);
    return false;
}

int delivery_send(struct delivery *delivery, struct report *report)
{
    const struct options *options = delivery->options;
    report->search_paths = options->search_paths.items;
    report->search_path_count = options->search_paths.count;
    report_merge_findings(report);
    suppressions_apply(&delivery->suppressions, report);
    options->write(report, output_begin(&delivery->output));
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
    output_abandon(&delivery->output);
    suppressions_free(&delivery->suppressions);
}
