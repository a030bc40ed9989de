#include "report/suppressions.h"

#include "report/files.h"
#include "report/words.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <inttypes.h>
#include <string.h>

static const char no_break_space[] = "\xc2\xa0";

/* A comment begins a line or follows a space; the name of a lambda holds a # too. */
static char *strip_comment(char *line)
{
    for (char *space; (space = strstr(line, no_break_space));)
        memset(space, ' ', strlen(no_break_space));
    for (char *mark = line; (mark = strchr(mark, '#')); mark++) {
        if (mark == line || g_ascii_isspace(mark[-1])) {
            *mark = '\0';
            break;
        }
    }
    return g_strstrip(line);
}

/* Gives the cause of a failure. */
static char *parse_line(char *text, struct suppression *line)
{
    char *colon = strchr(text, ':');
    if (!colon)
        return alloc_format("expected RULE:PATTERN, found '%s'", text);
    *colon = '\0';
    const char *rule = g_strstrip(text), *pattern = g_strstrip(colon + 1);
    char *error = NULL;
    line->rule = strcmp(rule, "*") == 0 ? RULE_COUNT : rule_find(rule, &error);
    if (error)
        return error;
    if (!*pattern)
        return alloc_format("no pattern after '%s:'; '*' matches everything", rule);
    line->pattern = words_inert(pattern);
    return NULL;
}

static char *add_line(struct suppressions *list, const char *path, size_t number, const char *start,
                      size_t length)
{
    if (length > SUPPRESSIONS_MAX_LINE)
        return alloc_format("the line is longer than %d bytes", SUPPRESSIONS_MAX_LINE);
    if (memchr(start, '\0', length))
        return alloc_string("the line holds a NUL byte; save the file as UTF-8 text");
    char *copy = g_strndup(start, length), *text = strip_comment(copy);
    struct suppression line = {.line = number};
    char *cause = *text ? parse_line(text, &line) : NULL;
    if (line.pattern) {
        line.file = alloc_string(path);
        ARRAY_PUSH(&list->lines, line);
    }
    g_free(copy);
    return cause;
}

char *suppressions_parse(struct suppressions *list, const char *path, const char *text, size_t size)
{
    for (size_t at = 0, number = 1; at < size; number++) {
        at += files_mark_size(text + at, size - at); /* joined files have one each */
        size_t end = at;
        while (end < size && text[end] != '\n' && text[end] != '\r')
            end++;
        char *cause = add_line(list, path, number, text + at, end - at);
        if (cause) {
            char *error = alloc_format("%s:%zu: %s", path, number, cause);
            free(cause);
            return error;
        }
        at = end + (end + 1 < size && text[end] == '\r' && text[end + 1] == '\n' ? 2 : 1);
    }
    return NULL;
}

char *suppressions_read(struct suppressions *list, const char *path)
{
    size_t size;
    char *text = files_read(open(path, O_RDONLY | O_CLOEXEC), SUPPRESSIONS_MAX_FILE_SIZE, &size);
    if (!text && errno == EFBIG)
        return alloc_format("%s: a suppressions file may hold at most %d MiB", path,
                            SUPPRESSIONS_MAX_FILE_SIZE >> 20);
    if (!text)
        return alloc_format("%s: %s", path, strerror(errno));
    char *error = suppressions_parse(list, path, text, size);
    free(text);
    return error;
}

void suppressions_free(struct suppressions *list)
{
    ARRAY_FOREACH (line, &list->lines) {
        free(line->pattern);
        free(line->file);
    }
    ARRAY_FREE(&list->lines);
}

bool suppression_matches(const char *pattern, const char *name)
{
    if (!name)
        return false;
    bool is_tied = *pattern == '^';
    pattern += is_tied;
    size_t left = strlen(name);
    for (;; is_tied = false) {
        size_t length = strcspn(pattern, "*");
        if (!pattern[length] && length > 0 && pattern[length - 1] == '$') {
            length--;
            return (is_tied ? left == length : left >= length) &&
                   memcmp(name + left - length, pattern, length) == 0;
        }
        const char *found = memmem(name, left, pattern, length);
        if (!found || (is_tied && found != name))
            return false;
        if (!pattern[length])
            return true;
        left -= (size_t)(found - name) + length;
        name = found + length;
        pattern += length + 1;
    }
}

static bool matches_path(const char *pattern, const char *path)
{
    return path && (suppression_matches(pattern, path) ||
                    suppression_matches(pattern, words_file_name(path)));
}

static bool matches_frame(const char *pattern, const struct frame *frame)
{
    if (suppression_matches(pattern, frame->function) || matches_path(pattern, frame->file) ||
        matches_path(pattern, frame->module))
        return true;
    /* Only a pattern that spells out a position is held against one. */
    bool has_line = frame->file && frame->line;
    if (has_line ? !strchr(pattern, ':') : !frame->module || !strstr(pattern, "+0x"))
        return false;
    char *place =
        has_line ? alloc_format("%s:%" PRIu32, frame->file, frame->line) : frame_short_name(frame);
    bool matches = matches_path(pattern, place);
    free(place);
    return matches;
}

static bool matches_stack(const char *pattern, const struct stack *stack)
{
    for (size_t i = 0; i < stack->count; i++)
        if (matches_frame(pattern, &stack->frames[i]))
            return true;
    return false;
}

static bool matches_finding(const struct suppression *line, const struct finding *finding)
{
    if (line->rule != RULE_COUNT && line->rule != finding->rule)
        return false;
    for (size_t i = 0; i < finding->site_count; i++) {
        const struct site *site = &finding->sites[i];
        if (suppression_matches(line->pattern, site->kernel) ||
            suppression_matches(line->pattern, site->call) ||
            matches_frame(line->pattern, &site->source) ||
            matches_stack(line->pattern, site->stack) ||
            matches_stack(line->pattern, site->nearby_stack))
            return true;
    }
    return strcmp(line->pattern, "*") == 0;
}

static void note_unused(struct report *report, const struct suppression *line)
{
    char *text = alloc_format("%s:%s", line->rule == RULE_COUNT ? "*" : rule_name(line->rule),
                              line->pattern);
    ARRAY_PUSH(&report->unused_suppressions,
               (struct unused_suppression){pool_text(&report->pool, line->file),
                                           pool_keep(&report->pool, text), line->line});
}

void suppressions_apply(const struct suppressions *list, struct report *report)
{
    bool *is_used = alloc_zeroed(list->lines.count, sizeof *is_used);
    size_t kept = 0;
    ARRAY_FOREACH (finding, &report->findings) {
        bool is_suppressed = false;
        for (size_t i = 0; i < list->lines.count; i++)
            if (!(is_suppressed && is_used[i]) && matches_finding(&list->lines.items[i], finding))
                is_suppressed = is_used[i] = true;
        if (is_suppressed)
            ARRAY_FREE(&finding->processes);
        else
            report->findings.items[kept++] = *finding;
    }
    report->suppressed += report->findings.count - kept;
    report->findings.count = kept;
    for (size_t i = 0; i < list->lines.count; i++)
        if (!is_used[i])
            note_unused(report, &list->lines.items[i]);
    free(is_used);
}
