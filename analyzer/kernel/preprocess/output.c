#include "kernel/preprocess/output.h"

enum { MAX_BLANK_LINES = 8, MAX_COLUMN = 200 };

static void end_line(struct token_output *output)
{
    g_string_append_c(output->text, '\n');
    output->line_start = output->text->len;
    output->line++;
}

static void go_to_line(struct token_output *output, const struct source_file *file, uint32_t line)
{
    if (file != output->file || line < output->line || line - output->line > MAX_BLANK_LINES) {
        g_string_append_printf(output->text, "\n#line %u \"%s\"", line, file->alias);
        output->file = file;
        output->line = line - 1;
    }
    while (output->line < line)
        end_line(output);
}

void output_token(struct token_output *output, struct token token, const struct source_file *file,
                  struct token origin)
{
    go_to_line(output, file, origin.line);
    /* Only tokens that were written together are sure not to merge. */
    if (output->text->len > output->line_start && token.text != output->last_end)
        g_string_append_c(output->text, ' ');
    while (output->text->len - output->line_start < MIN(origin.column, MAX_COLUMN) &&
           token.text != output->last_end)
        g_string_append_c(output->text, ' ');
    g_string_append_len(output->text, token.text, token.size);
    output->last_end = token.text + token.size;
}

void output_directive(struct token_output *output, const char *name, const char *operands)
{
    g_string_append_printf(output->text, "\n#%s %s", name, operands);
    output->file = NULL;
}
