/* Writes tokens as text in which each keeps its line, and if it can its column. */
#ifndef CLRACE_KERNEL_PREPROCESS_OUTPUT_H
#define CLRACE_KERNEL_PREPROCESS_OUTPUT_H

#include "kernel/preprocess/lexer.h"
#include "kernel/preprocess/world.h"

#include <glib.h>

struct token_output {
    GString *text;
    const struct source_file *file; /* these two are where the text has got to */
    uint32_t line;
    size_t line_start;
    const char *last_end; /* of the last token, where it was read */
};

/* `origin` is where in `file` the token was written, or the macro that it came from. */
void output_token(struct token_output *output, struct token token, const struct source_file *file,
                  struct token origin);
void output_directive(struct token_output *output, const char *name, const char *operands);

#endif
