#include "base/words.h"
#include "cli/commands/output.h"
#include "cli/commands/subcommand.h"
#include "cli/process/traces.h"
#include "trace/describe.h"
#include "trace/trace.h"

#include <inttypes.h>

static void print_heading(FILE *stream, const struct trace_info *info)
{
    char *heading = alloc_format("%s: process %" PRIu32 " on %s: %s", info->path, info->pid,
                                 info->host, info->program);
    char *line = words_inert(heading);
    fprintf(stream, "# %s\n", line);
    free(line);
    free(heading);
}

static void explain_ending(const struct trace_info *info)
{
    if (info->ending == TRACE_DAMAGED)
        complain("%s: the trace is partial: %s", info->path, info->damage);
    else if (info->ending == TRACE_CAPPED || info->ending == TRACE_NO_ROOM)
        complain("%s: the trace is partial: %s", info->path,
                 info->ending == TRACE_CAPPED ? "recording stopped at CLRACE_MAX_SIZE"
                                              : "the file could not grow");
}

static void dump_trace(struct trace *trace, FILE *stream, bool has_heading)
{
    if (has_heading)
        print_heading(stream, trace_info(trace));
    for (struct trace_step step; !ferror(stream) && trace_next(trace, &step);)
        if (!step.returns)
            trace_describe(stream, step.record);
    fflush(stream);
    explain_ending(trace_info(trace));
}

static int dump(const struct options *options)
{
    struct output output;
    if (!output_prepare(&output, options, stdout))
        return STATUS_BAD_INPUT;
    struct traces traces = {0};
    bool is_complete = true;
    ARRAY_FOREACH (path, &options->operands)
        is_complete &= !complain_of(traces_add(&traces, *path));
    bool can_write = true;
    for (size_t i = 0; i < traces.paths.count && can_write; i++) {
        char *error = NULL;
        struct trace *trace = trace_open(traces.paths.items[i], &error);
        is_complete &= !complain_of(error);
        if (!trace)
            continue;
        can_write = output.stream || output_begin(&output);
        if (can_write)
            dump_trace(trace, output.stream, traces.paths.count > 1);
        is_complete &= !trace_is_damaged(trace);
        trace_close(trace);
    }
    is_complete &= output.stream && output_finish(&output);
    traces_free(&traces);
    return is_complete ? STATUS_CLEAN : STATUS_BAD_INPUT;
}

const struct subcommand dump_command = {
    .name = "dump",
    .operands = "TRACE|FOLDER...",
    .summary = "print a line per recorded call",
    .description = "Prints a line per recorded call, in order of time: seconds since the trace "
                   "began, thread, function, arguments, result and duration.",
    .options = OPTION_OUTPUT,
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .run = dump,
};
