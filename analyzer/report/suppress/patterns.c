#include "report/suppress/patterns.h"

#include "base/table.h"
#include "base/words.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

static bool matches(const char *pattern, const char *name, bool is_tied_to_end)
{
    bool is_tied = *pattern == '^';
    pattern += is_tied;
    size_t left = strlen(name);
    for (;; is_tied = false) {
        size_t length = strcspn(pattern, "*");
        bool has_dollar = !pattern[length] && length > 0 && pattern[length - 1] == '$';
        if (has_dollar || (!pattern[length] && is_tied_to_end)) {
            length -= has_dollar;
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

bool suppression_matches(const char *pattern, const char *name)
{
    return matches(pattern, name, false);
}

enum name_kind { NAME_PLAIN, NAME_PATH, NAME_LINE, NAME_OFFSET };

/* Findings share most of their names, so each is held against the lines only once per rule. */
struct known_name {
    char *key;
    bool is_hidden;
    UT_hash_handle hh;
};

/* Only a pattern that spells out a position is held against one. */
static bool matches_name(const char *pattern, enum name_kind kind, const char *name)
{
    if ((kind == NAME_LINE && !strchr(pattern, ':')) ||
        (kind == NAME_OFFSET && !strstr(pattern, "+0x")))
        return false;
    /* filter.c:58 does not mean line 580. */
    bool is_whole_number = (kind == NAME_LINE || kind == NAME_OFFSET) &&
                           isxdigit((unsigned char)pattern[strlen(pattern) - 1]);
    return matches(pattern, name, is_whole_number) ||
           (kind != NAME_PLAIN && matches(pattern, words_file_name(name), is_whole_number));
}

static bool mark_lines(struct matcher *matcher, enum name_kind kind, const char *name)
{
    bool has_match = false;
    ARRAY_FOREACH (line, &matcher->list->lines)
        if (line->kind == SUPPRESS_PATTERN &&
            (line->rule == RULE_COUNT || line->rule == matcher->rule) &&
            matches_name(line->pattern, kind, name))
            line->is_used = has_match = true;
    return has_match;
}

static void try_name(struct matcher *matcher, enum name_kind kind, const char *name)
{
    if (!name)
        return;
    char *key = alloc_format("%d %d %s", matcher->rule, kind, name);
    struct known_name *known;
    HASH_FIND_STR(matcher->names, key, known);
    if (known) {
        free(key);
    } else {
        known = arena_keep(&matcher->arena, NEW(struct known_name));
        known->key = arena_keep(&matcher->arena, key);
        known->is_hidden = mark_lines(matcher, kind, name);
        HASH_ADD_KEYPTR(hh, matcher->names, key, strlen(key), known);
    }
    matcher->hides |= known->is_hidden;
}

static void try_frame(struct matcher *matcher, const struct frame *frame)
{
    try_name(matcher, NAME_PLAIN, frame->function);
    try_name(matcher, NAME_PATH, frame->file);
    try_name(matcher, NAME_PATH, frame->module);
    bool has_line = frame->file && frame->line;
    if (!has_line && !frame->module)
        return;
    char *place =
        has_line ? alloc_format("%s:%" PRIu32, frame->file, frame->line) : frame_short_name(frame);
    try_name(matcher, has_line ? NAME_LINE : NAME_OFFSET, place);
    free(place);
}

static void try_stack(struct matcher *matcher, const struct stack *stack)
{
    for (size_t i = 0; i < stack->count; i++)
        try_frame(matcher, &stack->frames[i]);
}

bool matcher_hides(struct matcher *matcher, const struct finding *finding)
{
    matcher->rule = finding->rule;
    matcher->hides = false;
    try_name(matcher, NAME_PLAIN, ""); /* so that a star hides even a finding without names */
    for (size_t i = 0; i < finding->sites.count; i++) {
        const struct finding_site *site = &finding->sites.items[i];
        try_name(matcher, NAME_PLAIN, site->kernel);
        try_name(matcher, NAME_PLAIN, site->call);
        struct frame as_given = site_source_as_given(site);
        try_frame(matcher, &as_given);
        try_frame(matcher, &site->source);
        try_stack(matcher, site->stack);
        try_stack(matcher, site->nearby_stack);
    }
    return matcher->hides;
}

void matcher_free(struct matcher *matcher)
{
    HASH_CLEAR(hh, matcher->names);
    arena_free(&matcher->arena);
}
