#include "cli/commands/inspection.h"
#include "cli/commands/subcommand.h"

static int run(const struct options *options)
{
    struct inspection inspection;
    if (!inspection_open(&inspection, options))
        return STATUS_FAILED;
    inspection.reports_early = true;
    return inspection_run(&inspection) ? inspection_finish(&inspection) : STATUS_FAILED;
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
