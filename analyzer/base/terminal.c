#include "base/terminal.h"

#include "base/alloc.h"
#include "base/words.h"

#include <glib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { WIDEST = 100, NARROWEST = 60, SHORTEST_CLIP = 20 };

bool terminal_is_capable(FILE *stream)
{
    return isatty(fileno(stream)) && g_strcmp0(getenv("TERM"), "dumb") != 0;
}

struct terminal terminal_for(FILE *stream)
{
    const char *no_colour = getenv("NO_COLOR");
    struct winsize size;
    bool has_size = ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 && size.ws_col > 0;
    return (struct terminal){.stream = stream,
                             .has_colour =
                                 terminal_is_capable(stream) && !(no_colour && *no_colour),
                             .width = has_size ? CLAMP(size.ws_col, NARROWEST, WIDEST) : WIDEST};
}

void terminal_print(struct terminal *terminal, enum style style, const char *format, ...)
{
    static const char *const codes[] = {
        [STYLE_BOLD] = "1",      [STYLE_DIM] = "2",      [STYLE_RED] = "1;31",
        [STYLE_YELLOW] = "1;33", [STYLE_GREEN] = "1;32", [STYLE_CYAN] = "36"};
    va_list arguments;
    va_start(arguments, format);
    char *text = alloc_vformat(format, arguments);
    va_end(arguments);
    if (terminal->has_colour && style != STYLE_PLAIN)
        fprintf(terminal->stream, "\033[%sm%s\033[0m", codes[style], text);
    else
        fputs(text, terminal->stream);
    terminal->column += words_width(text);
    free(text);
}

void terminal_wrap(struct terminal *terminal, enum style style, size_t indent, const char *text)
{
    GString *line = g_string_new(NULL);
    size_t column = terminal->column;
    while (*text) {
        size_t spaces = strspn(text, " ");
        char *word = g_strndup(text, spaces + strcspn(text + spaces, " "));
        text += strlen(word);
        bool breaks = spaces && column > indent && column + words_width(word) > terminal->width;
        if (breaks) {
            terminal_print(terminal, style, "%s", line->str);
            terminal_end_line(terminal);
            terminal_pad(terminal, indent);
            g_string_truncate(line, 0);
            column = indent;
        }
        g_string_append(line, breaks ? word + spaces : word);
        column += words_width(breaks ? word + spaces : word);
        g_free(word);
    }
    terminal_print(terminal, style, "%s", line->str);
    g_string_free(line, TRUE);
}

void terminal_clip(struct terminal *terminal, enum style style, const char *text)
{
    size_t room = MAX(terminal->width, terminal->column + SHORTEST_CLIP) - terminal->column;
    char *part = g_utf8_substring(text, 0, MIN(g_utf8_strlen(text, -1), 2 * WIDEST));
    bool is_cut = words_width(text) > room;
    while (is_cut && words_width(part) + strlen("...") > room)
        *g_utf8_prev_char(part + strlen(part)) = '\0';
    terminal_print(terminal, style, "%s%s", part, is_cut ? "..." : "");
    free(part);
}

void terminal_pad(struct terminal *terminal, size_t column)
{
    for (; terminal->column < column; terminal->column++)
        fputc(' ', terminal->stream);
}

void terminal_end_line(struct terminal *terminal)
{
    fputc('\n', terminal->stream);
    terminal->column = 0;
}
