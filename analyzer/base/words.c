#include "base/words.h"

#include "base/alloc.h"

#include <glib.h>
#include <inttypes.h>
#include <stdbool.h>
#include <string.h>

enum { LONGEST_SUGGESTED = 40 };

static bool is_invisible(gunichar letter)
{
    GUnicodeType type = g_unichar_type(letter);
    return type == G_UNICODE_CONTROL || type == G_UNICODE_FORMAT ||
           type == G_UNICODE_LINE_SEPARATOR || type == G_UNICODE_PARAGRAPH_SEPARATOR;
}

char *words_inert(const char *bytes)
{
    char *valid = g_utf8_make_valid(bytes, -1);
    GString *text = g_string_new(NULL);
    for (const char *next = valid; *next; next = g_utf8_find_next_char(next, NULL)) {
        gunichar letter = g_utf8_get_char(next);
        if (letter == '\n' || letter == '\r' || letter == '\t')
            g_string_append_c(text, ' ');
        else if (is_invisible(letter))
            g_string_append_printf(text, letter < 0x100 ? "\\x%02x" : "\\u%04x", letter);
        else
            g_string_append_unichar(text, letter);
    }
    g_free(valid);
    return g_string_free(text, FALSE);
}

size_t words_width(const char *text)
{
    size_t width = 0;
    for (; *text; text = g_utf8_find_next_char(text, NULL)) {
        gunichar letter = g_utf8_get_char(text);
        width += g_unichar_iszerowidth(letter) ? 0 : g_unichar_iswide(letter) ? 2 : 1;
    }
    return width;
}

const char *words_plural(const char *noun, uint64_t count)
{
    if (count == 1)
        return "";
    return g_str_has_suffix(noun, "ch") || g_str_has_suffix(noun, "s") ? "es" : "s";
}

char *words_count(uint64_t count, const char *noun)
{
    return alloc_format("%" PRIu64 " %s%s", count, noun, words_plural(noun, count));
}

char *words_byte_range(uint64_t first, uint64_t end)
{
    return end - first == 1 ? alloc_format("byte %" PRIu64, first)
                            : alloc_format("bytes %" PRIu64 "..%" PRIu64, first, end - 1);
}

/* Insertions, deletions, replacements and swaps of neighbours each cost 1. */
static size_t edit_distance(const char *a, const char *b)
{
    size_t rows = strlen(a), columns = strlen(b);
    if (rows > LONGEST_SUGGESTED || columns > LONGEST_SUGGESTED)
        return SIZE_MAX;
    size_t cost[LONGEST_SUGGESTED + 1][LONGEST_SUGGESTED + 1] = {{0}};
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            size_t best = cost[i - 1][j - 1] + (g_ascii_tolower(a[i - 1]) != b[j - 1]);
            best = MIN(best, cost[i - 1][j] + 1);
            best = MIN(best, cost[i][j - 1] + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[rows][columns];
}

const char *words_nearest(const char *typed, const char *const *choices, size_t count)
{
    const char *nearest = NULL;
    size_t length = strlen(typed), least = length / 3 + 2;
    for (size_t i = 0; i < count; i++) {
        bool is_abbreviation = length >= 3 && g_str_has_prefix(choices[i], typed);
        size_t distance = is_abbreviation ? 1 : edit_distance(typed, choices[i]);
        if (distance < least && distance < length) {
            least = distance;
            nearest = choices[i];
        }
    }
    return nearest;
}

const char *words_file_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *words_path_below(const char *path, const char *folder)
{
    size_t length = strlen(folder);
    if (length > 0 && folder[length - 1] == '/')
        length--;
    return strncmp(path, folder, length) == 0 && path[length] == '/' ? path + length + 1 : NULL;
}
