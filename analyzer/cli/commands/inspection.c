#include "cli/commands/inspection.h"

#include "base/words.h"
#include "cli/process/status.h"

#include <glib.h>

static void describe_run(const struct recording *recording, const struct options *options,
                         struct report *report)
{
    const struct recording_plan *plan = &options->plan;
    char *program = plan->with_arguments ? g_strjoinv(" ", (char **)plan->arguments)
                                         : g_strdup(words_file_name(plan->arguments[0]));
    char *ending = recording_phrase_ending(recording, plan->timeout);
    struct arena *arena = &report->arena;
    report->run =
        (struct run_facts){arena_text(arena, program), arena_text(arena, g_get_host_name()),
                           arena_text(arena, ending), recording->ending.status};
    free(ending);
    g_free(program);
}

static void add_gaps_of_ending(const struct recording *recording, struct report *report)
{
    const struct ending *ending = &recording->ending;
    char *reason = NULL;
    if (ending->kind == ENDING_TIMED_OUT || ending->kind == ENDING_SIGNALLED)
        reason = alloc_format("the rest of the run, as the program %s", report->run.ending);
    if (reason)
        report_add_gap(report, (struct gap){.reason = reason});
    free(reason);
    if (ending->survivors)
        report_add_gap(report, (struct gap){.reason = "still running when the program ended",
                                            .remedy = "have the program wait for its children",
                                            .unit = "process",
                                            .count = ending->survivors});
    ARRAY_FOREACH (escape, &recording->escapes.list)
        report_add_gap(report, (struct gap){.reason = escape->text});
    if (recording->emptiness)
        report_add_gap(report,
                       (struct gap){.reason = recording->emptiness, .remedy = recording->remedy});
}

bool inspection_open(struct inspection *inspection, const struct options *options)
{
    *inspection = (struct inspection){.plan = options->plan};
    /* The report will hold all that the live check would print. */
    inspection->plan.silences_live_check = true;
    if (!inspection->plan.is_level_named)
        inspection->plan.level = LEVEL_STANDARD;
    return delivery_open(&inspection->delivery, options, stderr);
}

static void keep_up(void *context)
{
    struct inspection *inspection = context;
    batch_tail(inspection->batch, &inspection->recording, inspection->plan.trace,
               &inspection->herald);
}

bool inspection_run(struct inspection *inspection)
{
    struct recording *recording = &inspection->recording;
    const struct options *options = inspection->delivery.options;
    inspection->batch = batch_new(&inspection->delivery, true);
    herald_open(&inspection->herald, &inspection->delivery);
    if (inspection->reports_early)
        inspection->plan.chore = (struct chore){keep_up, inspection};
    if (!recording_run(recording, &inspection->plan)) {
        batch_finish(inspection->batch, &(struct traces){0}, &inspection->report);
        herald_close(&inspection->herald, &inspection->report);
        delivery_close(&inspection->delivery);
        return false;
    }
    janitor_save_traces(&recording->janitor);
    recording->has_failed |=
        !batch_finish(inspection->batch, &recording->traces, &inspection->report);
    if (inspection->plan.trace && !recording->ending.survivors)
        batch_annotate(recording, &inspection->plan);
    recording->has_failed |= inspection->report.totals.damaged;
    describe_run(recording, options, &inspection->report);
    add_gaps_of_ending(recording, &inspection->report);
    delivery_sift(&inspection->delivery, &inspection->report);
    herald_close(&inspection->herald, &inspection->report);
    return true;
}

static int deliver(struct inspection *inspection)
{
    const struct recording *recording = &inspection->recording;
    const char *output = inspection->delivery.options->output;
    if (recording->ending.kind == ENDING_NOT_STARTED && !output)
        return STATUS_FAILED;
    bool is_complete = !recording->has_failed && !recording->ending.status;
    int status = delivery_send(&inspection->delivery, &inspection->report, is_complete);
    if (status != STATUS_BAD_INPUT)
        return status;
    /* The traces are about to go, and the run may not be repeatable. */
    if (output)
        text_write(&inspection->report, stderr);
    return STATUS_FAILED;
}

int inspection_finish(struct inspection *inspection)
{
    int status = recording_status(&inspection->recording, deliver(inspection));
    report_free(&inspection->report);
    recording_close(&inspection->recording);
    delivery_close(&inspection->delivery);
    return status;
}
