#include "cli/commands/batch.h"
#include "cli/commands/delivery.h"
#include "cli/commands/subcommand.h"
#include "cli/process/recording.h"

#include <string.h>
#include <unistd.h>

static void describe_ending(const struct recording *recording, const struct options *options,
                            struct report *report)
{
    const struct ending *ending = &recording->ending;
    char *reason = NULL;
    if (ending->kind == ENDING_TIMED_OUT)
        reason = alloc_format("the rest of the run, as the program was killed after the timeout of "
                              "%g s",
                              options->plan.timeout);
    else if (ending->kind == ENDING_SIGNALLED)
        reason = alloc_format("the rest of the run, as the program was ended by signal %d (%s)",
                              ending->status - STATUS_SIGNALLED,
                              strsignal(ending->status - STATUS_SIGNALLED));
    if (reason)
        report_add_gap(report, (struct gap){.reason = reason});
    free(reason);
    if (ending->survivors)
        report_add_gap(report, (struct gap){.reason = "still running when the program ended",
                                            .remedy = "have the program wait for its children",
                                            .unit = "process",
                                            .count = ending->survivors});
    if (recording->emptiness)
        report_add_gap(report,
                       (struct gap){.reason = recording->emptiness, .remedy = recording->remedy});
}

static int deliver(struct delivery *delivery, const struct recording *recording,
                   struct report *report)
{
    /* A mistyped program must not cost an earlier report or baseline. */
    const char *file = delivery->output.path;
    if (recording->ending.kind == ENDING_NOT_STARTED &&
        (!delivery->options->output || (file && access(file, F_OK) == 0)))
        return STATUS_FAILED;
    int status = delivery_send(delivery, report);
    if (status != STATUS_BAD_INPUT)
        return status;
    /* The traces are about to go, and the run may not be repeatable. */
    if (delivery->options->output)
        text_write(report, stderr);
    return STATUS_FAILED;
}

static int run(const struct options *options)
{
    struct delivery delivery;
    if (!delivery_open(&delivery, options, stderr))
        return STATUS_FAILED;
    /* The report will hold all that the live check would print. */
    struct recording_plan plan = options->plan;
    plan.silences_live_check = true;
    if (!plan.is_level_named)
        plan.level = LEVEL_STANDARD;
    struct recording recording;
    if (!recording_run(&recording, &plan)) {
        delivery_close(&delivery);
        return STATUS_FAILED;
    }
    struct report report = {0};
    recording.has_failed |= !batch_analyze(&recording.traces, options, true, &report);
    describe_ending(&recording, options, &report);
    int status = recording_status(&recording, deliver(&delivery, &recording, &report));
    report_free(&report);
    recording_close(&recording);
    delivery_close(&delivery);
    return status;
}

const struct subcommand run_command = {
    .name = "run",
    .operands = "-- PROGRAM [ARGUMENT...]",
    .summary = "run a program and report its hazards",
    .description =
        "Runs a program, records its OpenCL calls, and reports their hazards on standard "
        "error, however the program ends. The exit status is the program's own unless "
        "that is 0; then it is 66 for findings, or 125 if clrace failed or saw no "
        "OpenCL call. A timeout gives 124.",
    .options = OPTIONS_OF_LAUNCHES | OPTIONS_OF_REPORTS | OPTION_SEARCH_PATH,
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .starts_program = true,
    .run = run,
};
