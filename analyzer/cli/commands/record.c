#include "cli/commands/batch.h"
#include "cli/commands/subcommand.h"
#include "cli/process/recording.h"

static int record(const struct options *options)
{
    if (!options->plan.trace) {
        complain("'record' needs --trace PATH, as in 'clrace record --trace app.clrace -- ./app'");
        return STATUS_FAILED;
    }
    struct recording recording;
    if (!recording_run(&recording, &options->plan))
        return STATUS_FAILED;
    if (recording.ending.kind == ENDING_TIMED_OUT)
        complain("killed %s after the timeout of %g s", options->operands.items[0],
                 options->plan.timeout);
    if (recording.ending.survivors)
        complain("%s left processes running, so their traces may be incomplete",
                 options->operands.items[0]);
    ARRAY_FOREACH (escape, &recording.escapes.list)
        complain("%s", escape->text);
    if (recording.emptiness && (recording.has_failed || recording.leaves_old_trace) &&
        recording.ending.kind != ENDING_NOT_STARTED)
        complain("%s", recording.emptiness);
    if (!recording.ending.survivors)
        batch_annotate(&recording, &options->plan);
    int status = recording_status(&recording, STATUS_CLEAN);
    recording_close(&recording);
    return status;
}

const struct subcommand record_command = {
    .name = "record",
    .operands = "--trace PATH -- PROGRAM [ARGUMENT...]",
    .summary = "run a program and keep its trace for later",
    .description = "Runs a program and records its OpenCL calls for 'clrace analyze'. Further "
                   "processes write PATH.PID. The exit status is the program's own, 124 after a "
                   "timeout, or 125 if clrace failed or saw no OpenCL call.",
    .options = OPTIONS_OF_LAUNCHES,
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .starts_program = true,
    .run = record,
};
