#include "report/suppress/hiding.h"

#include "report/suppress/patterns.h"

#include <glib.h>

typedef ARRAY(struct suppression *) line_list;

/* The lines that each name one finding, by the names in their signatures. */
static GHashTable *index_lines(struct suppressions *list, struct arena *arena)
{
    GHashTable *index = g_hash_table_new(g_int64_hash, g_int64_equal);
    ARRAY_FOREACH (line, &list->lines) {
        if (line->kind != SUPPRESS_FINDING)
            continue;
        line_list *alike = g_hash_table_lookup(index, &line->signature.names);
        if (!alike) {
            alike = arena_keep(arena, NEW(line_list));
            g_hash_table_insert(index, &line->signature.names, alike);
        }
        ARRAY_PUSH(alike, line);
    }
    return index;
}

/* How closely a line must fit, from the closest. */
enum fit { FIT_IN_PLACE, FIT_MOVED, FIT_COUNT };

/* A finding that has moved needs a line of its own, so that a copy of it stays visible. */
static bool take_line(const line_list *alike, struct signature signature, enum fit fit)
{
    bool is_hidden = false;
    ARRAY_FOREACH (line, alike) {
        if (!signatures_agree((*line)->signature, signature))
            continue;
        if (fit == FIT_IN_PLACE ? (*line)->signature.places == signature.places
                                : !is_hidden && !(*line)->is_used)
            (*line)->is_used = is_hidden = true;
    }
    return is_hidden;
}

bool suppressions_may_know(const struct suppressions *list, const struct finding *finding)
{
    if (!list->finding_count)
        return false;
    struct signature signature = signature_of(finding);
    ARRAY_FOREACH (line, &list->lines)
        if (line->kind == SUPPRESS_FINDING && line->signature.names == signature.names &&
            signatures_agree(line->signature, signature))
            return true;
    return false;
}

static void free_lines(void *names, void *alike, void *context)
{
    (void)names, (void)context;
    ARRAY_FREE((line_list *)alike);
}

static void mark_known_findings(struct suppressions *list, const struct report *report,
                                bool *is_hidden)
{
    size_t count = list->finding_count ? report->findings.count : 0;
    struct arena arena = {0};
    GHashTable *index = index_lines(list, &arena);
    struct signature *signatures = arena_keep(&arena, alloc_zeroed(count, sizeof *signatures));
    for (size_t i = 0; i < count; i++)
        signatures[i] = signature_of(&report->findings.items[i]);
    for (enum fit fit = 0; fit < FIT_COUNT; fit++) {
        for (size_t i = 0; i < count; i++) {
            const line_list *alike = g_hash_table_lookup(index, &signatures[i].names);
            is_hidden[i] = is_hidden[i] || (alike && take_line(alike, signatures[i], fit));
        }
    }
    g_hash_table_foreach(index, free_lines, NULL);
    g_hash_table_destroy(index);
    arena_free(&arena);
}

static void hide_findings(struct suppressions *list, struct report *report)
{
    bool *is_known = alloc_zeroed(report->findings.count, sizeof *is_known);
    mark_known_findings(list, report, is_known);
    struct matcher matcher = {.list = list};
    size_t kept = 0;
    ARRAY_FOREACH (finding, &report->findings) {
        if (matcher_hides(&matcher, finding) || is_known[finding - report->findings.items])
            finding_clear(finding);
        else
            report->findings.items[kept++] = *finding;
    }
    report->totals.suppressed += report->findings.count - kept;
    report->findings.count = kept;
    matcher_free(&matcher);
    free(is_known);
}

static void hide_gaps(struct suppressions *list, struct report *report)
{
    size_t kept = 0;
    ARRAY_FOREACH (gap, &report->gaps) {
        bool is_hidden = false;
        ARRAY_FOREACH (line, &list->lines)
            if (line->kind == SUPPRESS_GAPS && suppression_matches(line->pattern, gap->reason))
                line->is_used = is_hidden = true;
        if (is_hidden)
            ARRAY_FREE(&gap->processes);
        else
            report->gaps.items[kept++] = *gap;
    }
    report->suppressed_gaps += report->gaps.count - kept;
    report->gaps.count = kept;
}

void suppressions_apply(struct suppressions *list, struct report *report)
{
    if (list->lines.count == 0)
        return;
    hide_findings(list, report);
    hide_gaps(list, report);
    ARRAY_FOREACH (line, &list->lines)
        if (!line->is_used)
            ARRAY_PUSH(&report->unused_suppressions,
                       (struct unused_suppression){
                           arena_text(&report->arena, line->file),
                           arena_keep(&report->arena, suppression_format(line)), line->line});
}
