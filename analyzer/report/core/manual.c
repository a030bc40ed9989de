/* The pages use only headings, paragraphs, flat lists, fenced code and inline code. */
#include "report/core/manual.h"

#include "base/alloc.h"
#include "base/terminal.h"
#include "report/core/embedded.h"

#include <glib.h>
#include <string.h>

enum { TEXT_MARGIN = 2, CODE_MARGIN = 6 };

const char *manual_markdown(enum rule rule)
{
    char *name = alloc_format("%s.md", rule_name(rule));
    const char *page = embedded_text(name);
    free(name);
    return page;
}

/* Joins the lines of the paragraph or list item at `*line`, and moves to its last one. */
static char *join_block(char ***line)
{
    GString *text = g_string_new(g_strstrip(**line));
    for (char *next; (next = (*line)[1]) && *next && !g_str_has_prefix(next, "- ") &&
                     !g_str_has_prefix(next, "```");
         ++*line)
        g_string_append_printf(text, " %s", g_strstrip(next));
    g_string_replace(text, "`", "", 0);
    return g_string_free(text, FALSE);
}

char *manual_summary(enum rule rule)
{
    char **lines = g_strsplit(manual_markdown(rule), "\n", -1), **line = lines;
    while (*line && (**line == '#' || !**line))
        line++;
    char *summary = *line ? join_block(&line) : alloc_string("");
    g_strfreev(lines);
    return summary;
}

static void render(enum rule rule, struct terminal *out)
{
    char **lines = g_strsplit(manual_markdown(rule), "\n", -1);
    bool is_code = false, follows_heading = false;
    for (char **line = lines; *line && (**line || line[1]); line++) {
        bool is_heading = !is_code && **line == '#';
        if (g_str_has_prefix(*line, "```")) {
            is_code = !is_code;
        } else if (!**line) {
            if (!follows_heading)
                terminal_end_line(out);
        } else if (is_heading || is_code) {
            terminal_pad(out, is_code ? CODE_MARGIN : 0);
            terminal_print(out, is_code ? STYLE_CYAN : STYLE_BOLD, "%s",
                           *line + (is_code ? 0 : strspn(*line, "# ")));
            terminal_end_line(out);
        } else {
            size_t indent = TEXT_MARGIN + (g_str_has_prefix(*line, "- ") ? strlen("- ") : 0);
            char *text = join_block(&line);
            terminal_pad(out, TEXT_MARGIN);
            terminal_wrap(out, STYLE_PLAIN, indent, text);
            terminal_end_line(out);
            free(text);
        }
        follows_heading = is_heading;
    }
    g_strfreev(lines);
}

char *manual_plain_text(enum rule rule)
{
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    if (!stream)
        alloc_failed();
    manual_print(rule, stream);
    fclose(stream);
    return text;
}

void manual_print(enum rule rule, FILE *stream)
{
    struct terminal out = terminal_for(stream);
    render(rule, &out);
}

void manual_list(FILE *stream)
{
    struct terminal out = terminal_for(stream);
    size_t column = 0;
    for (enum rule rule = 0; rule < RULE_COUNT; rule++)
        column = MAX(column, strlen(rule_name(rule)) + TEXT_MARGIN);
    for (enum rule rule = 0; rule < RULE_COUNT; rule++) {
        char *summary = manual_summary(rule);
        terminal_print(&out, STYLE_BOLD, "%s", rule_name(rule));
        terminal_pad(&out, column);
        terminal_wrap(&out, STYLE_PLAIN, column, summary);
        terminal_end_line(&out);
        free(summary);
    }
    fputs("\n'clrace explain RULE' shows an example, its fixes, and what the rule cannot see.\n",
          stream);
}
