#include "symbols/gist.h"

#include <glib.h>

enum {
    LEAST_LETTERS = 64,  /* fewer could agree by chance, unless they are the whole program */
    MOST_LETTERS = 4096, /* that are compared on each side */
    MOST_LINES = 4       /* that one line may be spread over; a stringified program is one line */
};

struct gist gist_of(const char *text, size_t size)
{
    struct gist gist = {.letters = alloc_bytes(size + 1)};
    ARRAY_PUSH(&gist.line_starts, 0);
    for (size_t i = 0; i < size; i++) {
        bool is_escape = i > 0 && text[i - 1] == '\\' && strchr("ntr", text[i]);
        if (text[i] == '\n')
            ARRAY_PUSH(&gist.line_starts, gist.size);
        else if (g_ascii_isgraph(text[i]) && !is_escape && !strchr("\"',\\", text[i]))
            gist.letters[gist.size++] = text[i];
    }
    ARRAY_PUSH(&gist.line_starts, gist.size);
    return gist;
}

void gist_free(struct gist *gist)
{
    free(gist->letters);
    ARRAY_FREE(&gist->line_starts);
}

static uint32_t line_at(const struct gist *gist, size_t letter)
{
    uint32_t line = 0;
    while (gist->line_starts.items[line] <= letter)
        line++;
    return line;
}

/* How many letters agree around `size` that do, at `at` in the file and `first` in the program. */
static size_t agreement(const struct gist *file, size_t at, const struct gist *program,
                        size_t first, size_t size)
{
    size_t before = 0, after = size;
    size_t most_before = MIN(MIN(at, first), MOST_LETTERS);
    size_t most_after = MIN(MIN(file->size - at, program->size - first), size + MOST_LETTERS);
    while (before < most_before &&
           file->letters[at - before - 1] == program->letters[first - before - 1])
        before++;
    while (after < most_after && file->letters[at + after] == program->letters[first + after])
        after++;
    return before + after;
}

struct gist_match gist_find(const struct gist *file, const struct gist *program, uint32_t line)
{
    if (line == 0 || line >= program->line_starts.count)
        return (struct gist_match){0};
    size_t first = program->line_starts.items[line - 1];
    size_t size = program->line_starts.items[line] - first, best = 0, best_at = 0;
    bool is_tied = false;
    const char *end = file->letters + file->size;
    for (const char *found = file->letters;
         size && (found = memmem(found, (size_t)(end - found), program->letters + first, size));
         found++) {
        size_t at = (size_t)(found - file->letters);
        size_t letters = agreement(file, at, program, first, size);
        is_tied = letters == best || (is_tied && letters < best);
        if (letters > best) {
            best = letters;
            best_at = at;
        }
    }
    if (best == 0 || best < MIN(LEAST_LETTERS, program->size))
        return (struct gist_match){0};
    uint32_t start = line_at(file, best_at);
    bool is_sharp = !is_tied && line_at(file, best_at + size - 1) - start < MOST_LINES;
    return (struct gist_match){is_sharp ? start : 0, best};
}
