#include "report/suppress/suppressions.h"

#include "base/files.h"
#include "base/words.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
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

static char *parse_finding(char *text, struct suppression *line)
{
    char *colon = strchr(text, ':'), *error = NULL;
    if (!colon || !signature_parse(g_strstrip(colon + 1), &line->signature))
        return alloc_format("expected finding:RULE:SIGNATURE as --format suppressions writes it, "
                            "found 'finding:%s'",
                            text);
    *colon = '\0';
    line->kind = SUPPRESS_FINDING;
    line->rule = rule_find(g_strstrip(text), &error);
    return error;
}

/* Gives the cause of a failure. */
static char *parse_line(char *text, struct suppression *line)
{
    char *colon = strchr(text, ':');
    if (!colon)
        return alloc_format("expected RULE:PATTERN, found '%s'", text);
    *colon = '\0';
    char *rule = g_strstrip(text), *pattern = g_strstrip(colon + 1), *error = NULL;
    if (g_ascii_strcasecmp(rule, "finding") == 0)
        return parse_finding(pattern, line);
    if (g_ascii_strcasecmp(rule, "unchecked") == 0)
        line->kind = SUPPRESS_GAPS;
    else if (strcmp(rule, "*") != 0)
        line->rule = rule_find(rule, &error);
    if (error)
        return error;
    /* Such a pattern would hide everything by accident. */
    if (!pattern[strspn(pattern, "^$")])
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
    struct suppression line = {.rule = RULE_COUNT, .line = number};
    bool is_blank = !*text;
    char *cause = is_blank ? NULL : parse_line(text, &line);
    if (!is_blank && !cause) {
        list->finding_count += line.kind == SUPPRESS_FINDING;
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

char *suppression_format(const struct suppression *line)
{
    const char *rule = line->rule == RULE_COUNT ? "*" : rule_name(line->rule);
    if (line->kind != SUPPRESS_FINDING)
        return alloc_format("%s:%s", line->kind == SUPPRESS_GAPS ? "unchecked" : rule,
                            line->pattern);
    char *signature = signature_format(line->signature);
    char *text = alloc_format("finding:%s:%s", rule, signature);
    free(signature);
    return text;
}

void suppressions_free(struct suppressions *list)
{
    ARRAY_FOREACH (line, &list->lines) {
        free(line->pattern);
        free(line->file);
    }
    ARRAY_FREE(&list->lines);
}
