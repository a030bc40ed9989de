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
    *herald =
        (struct herald){.stream = choose_stream(delivery),
                        .suppressions = &delivery->suppressions,
                        .opening_us = g_get_monotonic_time(),
                        .lock = PTHREAD_MUTEX_INITIALIZER,
                        .severities = g_hash_table_new_full(g_str_hash, g_str_equal, free, NULL)};
}

bool herald_is_ready(const struct herald *herald)
{
    return g_get_monotonic_time() >= herald->opening_us + SHORT_RUN_US;
}

static bool was_printed(const struct herald *herald, const char *key, enum severity severity)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(herald->severities, key)) > severity;
}

void herald_announce(struct herald *herald, const struct finding *finding,
                     const struct process *process)
{
    if (!herald->stream || suppressions_may_know(herald->suppressions, finding))
        return;
    char *key = merge_key(finding);
    pthread_mutex_lock(&herald->lock);
    if (!was_printed(herald, key, finding->severity)) {
        g_hash_table_replace(herald->severities, alloc_string(key),
                             GUINT_TO_POINTER(finding->severity + 1));
        text_write_finding(finding, process, herald->stream);
    }
    pthread_mutex_unlock(&herald->lock);
    free(key);
}

void herald_close(struct herald *herald, struct report *report)
{
    for (size_t i = 0; g_hash_table_size(herald->severities) && i < report->findings.count; i++) {
        struct finding *finding = &report->findings.items[i];
        char *key = merge_key(finding);
        if (was_printed(herald, key, finding->severity))
            finding->printed_on = herald->stream;
        free(key);
    }
    g_hash_table_destroy(herald->severities);
}
