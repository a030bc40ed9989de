#include "cli/commands/herald.h"

#include "report/core/merge.h"
#include "report/suppress/hiding.h"

#include <glib.h>

enum { SHORT_RUN_US = 2 * G_USEC_PER_SEC };

/* The stream of the text report if that has one; otherwise standard error, if that is free. */
static FILE *choose_stream(const struct delivery *delivery)
{
    const struct options *options = delivery->options;
    FILE *stream = stderr;
    for (size_t i = 0; i <= options->further_reports.count; i++) {
        const struct output *output = i ? &delivery->further[i - 1] : &delivery->output;
        report_writer *write = i ? options->further_reports.items[i - 1].write : options->write;
        if (!*output->path && write == text_write)
            return output->stream;
        if (!*output->path && output->stream == stderr)
            stream = NULL;
    }
    return stream;
}

void herald_open(struct herald *herald, const struct delivery *delivery)
{
    *herald = (struct herald){.stream = choose_stream(delivery),
                              .suppressions = &delivery->suppressions,
                              .ready_us = g_get_monotonic_time() + SHORT_RUN_US,
                              .lock = PTHREAD_MUTEX_INITIALIZER};
}

void herald_announce(struct herald *herald, const struct finding *finding,
                     const struct process *process)
{
    if (!herald->stream || suppressions_may_know(herald->suppressions, finding))
        return;
    pthread_mutex_lock(&herald->lock);
    if (!herald->printed)
        herald->printed = likeness_new();
    if (likeness_is_news(herald->printed, finding))
        text_write_finding(finding, process, herald->stream);
    pthread_mutex_unlock(&herald->lock);
}

void herald_close(struct herald *herald, struct report *report)
{
    if (!herald->printed)
        return;
    ARRAY_FOREACH (finding, &report->findings)
        if (!likeness_is_news(herald->printed, finding))
            finding->printed_on = herald->stream;
    likeness_free(herald->printed);
}
