#include "finding/excerpt.h"

#include "base/files.h"

#include <glib.h>
#include <string.h>

enum { LONGEST_LINE = 400, TAB_WIDTH = 4 };

static const char *quote_line(struct arena *arena, const char *start, size_t length)
{
    GString *line = g_string_new(NULL);
    for (size_t i = 0; i < length && i < LONGEST_LINE; i++) {
        if (start[i] == '\t')
            g_string_append_printf(line, "%*s", (int)(TAB_WIDTH - line->len % TAB_WIDTH), "");
        else
            g_string_append_c(line, start[i]);
    }
    if (length > LONGEST_LINE)
        g_string_append(line, "...");
    const char *quoted = arena_text(arena, g_strchomp(line->str));
    g_string_free(line, TRUE);
    return quoted;
}

const struct excerpt *excerpt_from_text(struct arena *arena, const char *text, size_t size,
                                        uint32_t line)
{
    struct excerpt excerpt = {.first_line = line > EXCERPT_CONTEXT ? line - EXCERPT_CONTEXT : 1,
                              .line = line};
    size_t at = files_mark_size(text, size);
    for (uint64_t number = 1; at < size && number <= (uint64_t)line + EXCERPT_CONTEXT; number++) {
        const char *end = memchr(text + at, '\n', size - at);
        size_t length = end ? (size_t)(end - text) - at : size - at;
        if (number >= excerpt.first_line)
            excerpt.lines[excerpt.count++] = quote_line(arena, text + at, length);
        at += length + 1;
    }
    if (line == 0 || line - excerpt.first_line >= excerpt.count)
        return NULL;
    return arena_keep(arena, alloc_copy(&excerpt, sizeof excerpt));
}

const struct excerpt *excerpt_from_file(struct arena *arena, const char *path, uint32_t line)
{
    size_t size;
    char *text = files_read(files_open_regular(path), EXCERPT_MAX_FILE_SIZE, &size);
    const struct excerpt *excerpt = text ? excerpt_from_text(arena, text, size, line) : NULL;
    free(text);
    return excerpt;
}

const char *excerpt_text(const struct excerpt *excerpt)
{
    const char *line = excerpt->lines[excerpt->line - excerpt->first_line];
    return line + strspn(line, " ");
}
