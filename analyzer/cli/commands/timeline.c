#include "cli/commands/subcommand.h"

static int timeline(const struct options *options)
{
    struct options as_timeline = *options;
    as_timeline.write = timeline_write;
    as_timeline.fail_on = FAIL_ON_NEVER;
    return analyze_command.run(&as_timeline);
}

const struct subcommand timeline_command = {
    .name = "timeline",
    .operands = "TRACE|FOLDER...",
    .summary = "write traces as JSON for Perfetto",
    .description = "Writes trace-event JSON for Perfetto: a track per thread and per queue, flows "
                   "for dependencies, and marks for findings. All times are the host's.",
    .options = OPTION_OUTPUT | OPTION_SUPPRESSIONS | OPTION_DISABLE | OPTION_SEARCH_PATH |
               OPTION_ARGUMENTS,
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .run = timeline,
};
