#include "cli/prove/contrast.h"

#include "base/words.h"
#include "cli/process/status.h"

#include <glib.h>

static size_t count_bytes(const struct trial *usual[2], const struct trial *other[2], size_t step)
{
    const unsigned char *a = usual[0]->bytes[step].bytes, *b = usual[1]->bytes[step].bytes;
    const unsigned char *x = other[0]->bytes[step].bytes, *y = other[1]->bytes[step].bytes;
    size_t count = 0;
    for (size_t i = 0; a && b && x && y && i < usual[0]->bytes[step].size; i++)
        count += a[i] == b[i] && x[i] != a[i] && y[i] != a[i];
    return count;
}

static bool has_line(const struct trial *trial, uint64_t line)
{
    return trial->lines.count &&
           bsearch(&line, trial->lines.items, trial->lines.count, sizeof line, trial_compare_lines);
}

/* Whether the first two share a line that neither of the others has. */
static bool have_own_line(const struct trial *these[2], const struct trial *others[2])
{
    ARRAY_FOREACH (line, &these[0]->lines)
        if (has_line(these[1], *line) && !has_line(others[0], *line) && !has_line(others[1], *line))
            return true;
    return false;
}

struct contrast contrast_trials(const struct trial *usual[2], const struct trial *other[2])
{
    int status = usual[0]->ending.status;
    bool loses_line = have_own_line(usual, other), gains_line = have_own_line(other, usual);
    struct contrast contrast = {.output = loses_line || gains_line,
                                .is_steady = gains_line,
                                .ending = usual[1]->ending.status == status &&
                                          other[0]->ending.status != status &&
                                          other[1]->ending.status != status};
    for (size_t step = 0; step < usual[0]->step_count; step++)
        contrast.bytes += count_bytes(usual, other, step);
    return contrast;
}

static char *phrase_ending(struct ending ending)
{
    if (ending.kind == ENDING_TIMED_OUT)
        return alloc_string("the program does not end");
    if (ending.kind == ENDING_SIGNALLED)
        return alloc_format("the program is ended by signal %d (%s)",
                            ending.status - STATUS_SIGNALLED,
                            strsignal(ending.status - STATUS_SIGNALLED));
    return alloc_format("the program exits with %d", ending.status);
}

char *contrast_phrase(struct contrast contrast, struct ending other)
{
    char *parts[3];
    size_t count = 0;
    if (contrast.bytes)
        parts[count++] =
            alloc_format("%zu byte%s of the result differ%s", contrast.bytes,
                         words_plural("byte", contrast.bytes), contrast.bytes == 1 ? "s" : "");
    if (contrast.output)
        parts[count++] = alloc_string("the output changes");
    if (contrast.ending)
        parts[count++] = phrase_ending(other);
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < count; i++) {
        g_string_append_printf(text, "%s%s", !i ? "" : i + 1 < count ? ", " : " and ", parts[i]);
        free(parts[i]);
    }
    return g_string_free(text, FALSE);
}
