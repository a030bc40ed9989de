#include "base/files.h"
#include "base/words.h"
#include "cli/commands/subcommand.h"
#include "replay/programs.h"

#include <glib.h>
#include <inttypes.h>

/* Tabs are kept, as the layout of code rests on them. */
static void print_line(size_t number, const char *start, size_t size)
{
    printf("%6zu\t", number);
    for (size_t at = 0, end = 0; end < size; at = ++end) {
        while (end < size && start[end] != '\t' && start[end])
            end++;
        char *bytes = g_strndup(start + at, end - at), *inert = words_inert(bytes);
        printf("%s%s", inert, end < size && start[end] ? "\t" : "");
        free(inert);
        free(bytes);
    }
    putchar('\n');
}

static void print_source(void *count, uint32_t program, struct trace_bytes source)
{
    printf("%s# program %" PRIu32 "\n", (*(size_t *)count)++ ? "\n" : "", program);
    const char *text = source.data;
    for (size_t at = files_mark_size(text, source.size), number = 1; at < source.size; number++) {
        size_t end = at;
        while (end < source.size && text[end] != '\n' && text[end] != '\r')
            end++;
        print_line(number, text + at, end - at);
        at = end + 1 + (end + 1 < source.size && text[end] == '\r' && text[end + 1] == '\n');
    }
}

static int print_sources(const struct options *options)
{
    const char *path = options->operands.items[0];
    const char *kernel = options->operands.count > 1 ? options->operands.items[1] : NULL;
    char *error = NULL;
    struct trace *trace = trace_open(path, &error);
    if (complain_of(error))
        return STATUS_BAD_INPUT;
    size_t count = 0;
    programs_visit_sources(trace, kernel, print_source, &count);
    bool is_damaged = trace_is_damaged(trace);
    if (is_damaged)
        complain("%s: the trace is partial: %s", path, trace_info(trace)->damage);
    else if (!count && kernel)
        complain("%s holds no source of a kernel named '%s'; 'clrace source %s' prints all that "
                 "it has",
                 path, kernel, path);
    else if (!count)
        complain("%s holds no program's source", path);
    trace_close(trace);
    return count && !is_damaged ? STATUS_CLEAN : STATUS_BAD_INPUT;
}

const struct subcommand source_command = {
    .name = "source",
    .operands = "TRACE [KERNEL]",
    .summary = "print the programs' source, with line numbers",
    .description = "Prints the source of each program in a trace, or of those that hold a kernel, "
                   "as the driver got it. The line numbers are those of <source> in a report. The "
                   "exit status is 2 if there is none.",
    .least_operands = 1,
    .most_operands = 2,
    .run = print_sources,
};
