/* Suppressions for today's findings. Each names what is most particular to its finding and will
 * still match when lines move, so that new findings stay visible. */
#include "report/suppress/baseline.h"

#include "base/words.h"
#include "report/core/summary.h"

#include <glib.h>
#include <string.h>

enum { LONGEST_NAME = 500 };

static char *first_letters(const char *text)
{
    return g_utf8_substring(text, 0, MIN(g_utf8_strlen(text, -1), LONGEST_NAME));
}

static bool names_a_module(const struct finding *finding, const char *name)
{
    for (size_t i = 0; i < finding->sites.count; i++) {
        const struct stack *stack = finding->sites.items[i].stack;
        for (size_t j = 0; j < stack->count; j++)
            if (stack->frames[j].module &&
                strcmp(words_file_name(stack->frames[j].module), name) == 0)
                return true;
    }
    return false;
}

/* Every stack passes through the entry point and through the program, which is often named after
 * its kernel, and all lambdas share a name. Those names would hide too much. */
static bool is_particular(const struct finding *finding, const char *name)
{
    static const char *const common[] = {"main",       "<module>", "MAIN__",
                                         "operator()", "<lambda>", NULL};
    return name && *name && !g_strv_contains(common, name) && !names_a_module(finding, name);
}

static const char *own_function(const struct finding *finding, size_t depth)
{
    for (size_t i = finding->sites.count; i-- > 0;) {
        const struct frame *frame = stack_own_frame(finding->sites.items[i].stack, depth);
        if (frame && is_particular(finding, frame->function))
            return frame->function;
    }
    return NULL;
}

static const char *kernel_name(const struct finding *finding)
{
    for (size_t i = 0; i < finding->sites.count; i++)
        if (is_particular(finding, finding->sites.items[i].kernel))
            return finding->sites.items[i].kernel;
    return NULL;
}

static char *choose_name(const struct finding *finding)
{
    if (finding->sites.count == 0)
        return alloc_string("*");
    /* Every launch of the program may go through one helper. */
    size_t depth = finding_helper_depth(finding, finding->sites.count - 1);
    const char *kernel = kernel_name(finding), *function = own_function(finding, depth);
    if (kernel && (!function || rule_scope(finding->rule) == SCOPE_KERNEL_CODE))
        return alloc_string(kernel);
    if (function)
        return alloc_string(function);
    for (size_t i = finding->sites.count; i-- > 0;) {
        const struct stack *stack = finding->sites.items[i].stack;
        const struct frame *frame = stack_own_frame(stack, depth);
        frame = frame ? frame : stack_leading_frame(stack);
        if (frame && (frame->line ? frame->file : frame->module))
            return frame_short_name(frame);
    }
    const char *call = finding->sites.items[0].call;
    return alloc_string(call && *call ? call : "*");
}

/* Patterns have no quoting, so a star stands in for what would be misread. */
static char *make_line(const struct finding *finding)
{
    char *name = choose_name(finding);
    char *start = first_letters(name);
    GString *pattern = g_string_new(start);
    g_string_replace(pattern, "\xc2\xa0", "*", 0);
    g_string_replace(pattern, " #", "*#", 0);
    if (strcmp(name, "*") != 0)
        g_string_append(g_string_prepend_c(pattern, '^'), strcmp(start, name) == 0 ? "$" : "*");
    char *line = alloc_format("%s:%s", rule_name(finding->rule), pattern->str);
    g_string_free(pattern, TRUE);
    g_free(start);
    free(name);
    return line;
}

/* Takes over `text`. */
static void print_comment(FILE *stream, const char *label, char *text)
{
    char *start = first_letters(text);
    fprintf(stream, "# %s%s\n", label, start);
    g_free(start);
    free(text);
}

static char *describe(const struct finding *finding)
{
    GString *text = g_string_new(finding->message);
    for (size_t i = 0; i < finding->sites.count; i++) {
        char *place = summary_place(finding, i);
        g_string_append_printf(text, "%s%s", i ? ", " : ": ", place);
        free(place);
    }
    return g_string_free(text, FALSE);
}

void baseline_write(struct report *report, FILE *stream)
{
    fputs("# Suppressions for clrace --suppressions. Delete a line once its finding is fixed.\n",
          stream);
    print_comment(stream, "", summary_line(report));
    ARRAY_FOREACH (gap, &report->gaps)
        print_comment(stream, "not checked: ", summary_gap(gap));
    size_t count = report->findings.count;
    char **lines = alloc_zeroed(count, sizeof *lines);
    for (size_t i = 0; i < count; i++)
        lines[i] = make_line(&report->findings.items[i]);
    for (size_t i = 0; i < count; i++) {
        char *line = lines[i];
        if (!line)
            continue;
        fputc('\n', stream);
        for (size_t j = i; j < count; j++) {
            if (g_strcmp0(lines[j], line) != 0)
                continue;
            print_comment(stream, "", describe(&report->findings.items[j]));
            if (j > i)
                g_clear_pointer(&lines[j], free);
        }
        fprintf(stream, "%s\n", line);
        free(line);
    }
    free(lines);
}
