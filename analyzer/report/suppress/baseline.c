#include "report/suppress/baseline.h"

#include "report/core/summary.h"
#include "report/suppress/signature.h"

#include <glib.h>

enum { LONGEST_TEXT = 500 };

static char *first_letters(const char *text)
{
    return g_utf8_substring(text, 0, MIN(g_utf8_strlen(text, -1), LONGEST_TEXT));
}

/* Takes over `text`. */
static void print_comment(FILE *stream, char *text)
{
    char *start = first_letters(text);
    fprintf(stream, "# %s\n", start);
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

/* Patterns have no quoting, so a star stands in for what would be misread. It also stands in for
 * numbers, as those of lines and processes change. */
static char *pattern_for(const char *reason)
{
    GRegex *unsteady = g_regex_new("\\b[0-9]+\\b|\xc2\xa0|\\s(?=#)", 0, 0, NULL);
    char *start = first_letters(reason);
    char *steady = g_regex_replace_literal(unsteady, start, -1, 0, "*", 0, NULL);
    char *pattern =
        alloc_format("^%s%s", *steady ? steady : "*", g_str_equal(start, reason) ? "$" : "*");
    g_free(steady);
    g_free(start);
    g_regex_unref(unsteady);
    return pattern;
}

char *baseline_line_of_finding(const struct finding *finding)
{
    char *signature = signature_format(signature_of(finding));
    char *line = alloc_format("finding:%s:%s", rule_name(finding->rule), signature);
    free(signature);
    return line;
}

char *baseline_line_of_gap(const struct gap *gap)
{
    if (gap->is_intended)
        return NULL;
    char *pattern = pattern_for(gap->reason), *line = alloc_format("unchecked:%s", pattern);
    free(pattern);
    return line;
}

/* Takes over `line`, which may be NULL. */
static void print_line(FILE *stream, char *line)
{
    if (line)
        fprintf(stream, "%s\n", line);
    free(line);
}

void baseline_write(struct report *report, FILE *stream)
{
    fputs("# Suppressions for clrace --suppressions. Delete a line once its finding is fixed.\n",
          stream);
    print_comment(stream, summary_line(report));
    ARRAY_FOREACH (finding, &report->findings) {
        fputc('\n', stream);
        print_comment(stream, describe(finding));
        print_line(stream, baseline_line_of_finding(finding));
    }
    ARRAY_FOREACH (gap, &report->gaps) {
        fputs("\n# not checked:\n", stream);
        print_comment(stream, summary_gap(gap));
        print_line(stream, baseline_line_of_gap(gap));
    }
}
