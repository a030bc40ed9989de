/* Styled and wrapped text, for a terminal or for a file that is read like one. */
#ifndef CLRACE_BASE_TERMINAL_H
#define CLRACE_BASE_TERMINAL_H

#include <stdbool.h>
#include <stdio.h>

enum style { STYLE_PLAIN, STYLE_BOLD, STYLE_DIM, STYLE_RED, STYLE_YELLOW, STYLE_GREEN, STYLE_CYAN };

struct terminal {
    FILE *stream;
    bool has_colour;
    size_t width;
    size_t column;
};

/* Whether the stream is a terminal that understands escape sequences. */
bool terminal_is_capable(FILE *stream);
struct terminal terminal_for(FILE *stream);

/* The text must be inert and hold no line end. */
__attribute__((format(printf, 3, 4))) void
terminal_print(struct terminal *terminal, enum style style, const char *format, ...);
/* Goes on from the current column, breaking at spaces and indenting further lines. */
void terminal_wrap(struct terminal *terminal, enum style style, size_t indent, const char *text);
/* Cuts the text short at the right edge. */
void terminal_clip(struct terminal *terminal, enum style style, const char *text);
/* Adds spaces up to a column. */
void terminal_pad(struct terminal *terminal, size_t column);
void terminal_end_line(struct terminal *terminal);

#endif
