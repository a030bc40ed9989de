#include "report/core/merge.h"

#include "base/words.h"
#include "finding/essence.h"
#include "report/core/summary.h"

#include <glib.h>
#include <inttypes.h>
#include <string.h>
#include <uthash.h>

/* An open stack stands for any whole one that begins with it. */
struct site_key {
    GQuark caller, whole;
    bool is_open;
};

struct candidate {
    struct finding finding;
    struct site_key *keys;
    size_t order;
    bool is_open;
};

typedef ARRAY(size_t) index_list;

struct family {
    char *name;
    index_list members, open_members;
    UT_hash_handle hh;
};

struct likeness {
    ARRAY(struct candidate) kept;
    struct family *families;
    struct arena scratch;
};

static void describe_frame(GString *key, const struct frame *frame)
{
    if (frame->line && frame->file)
        g_string_append_printf(key, "\n%s:%" PRIu32, frame->file, frame->line);
    else if (frame->is_own && frame->module)
        g_string_append_printf(key, "\n%s+%" PRIx64, words_file_name(frame->module), frame->offset);
    else /* Libraries differ between hosts, and an interpreter's stack between iterations. */
        g_string_append_printf(key, "\n%s", frame->module ? words_file_name(frame->module) : "");
}

static struct site_key make_key(enum rule rule, const struct finding_site *site)
{
    GString *text = g_string_new(site->call);
    g_string_append_printf(text, "\n%s", site->kernel ? site->kernel : "");
    if (rule_scope(rule) == SCOPE_KERNEL_CODE || site->stack->count == 0)
        describe_frame(text, &site->source);
    struct arena arena = {0};
    struct essence essence = essence_of(site->stack, &arena);
    const struct frame *frames = essence.stack.frames;
    size_t next = 0;
    for (; next < essence.caller_count; next++)
        describe_frame(text, &frames[next]);
    struct site_key key = {g_quark_from_string(text->str), 0, essence.is_open};
    bool has_own = stack_own_frame(&essence.stack, 0);
    for (; next < essence.stack.count; next++) {
        if (frames[next].is_own)
            describe_frame(text, &frames[next]);
        else if (!has_own)
            g_string_append_printf(text, "\n%" PRIx64 ":%" PRIu32, frames[next].offset,
                                   frames[next].line);
    }
    key.whole = g_quark_from_string(g_string_append_c(text, '\n')->str);
    arena_free(&arena);
    g_string_free(text, TRUE);
    return key;
}

/* Whole stacks sort first, so that they are paired before an open one can take their match. */
static int compare_keys(const void *left, const void *right)
{
    const struct site_key *a = left, *b = right;
    if (a->caller != b->caller)
        return a->caller < b->caller ? -1 : 1;
    if (a->is_open != b->is_open)
        return a->is_open - b->is_open;
    return (a->whole > b->whole) - (a->whole < b->whole);
}

static bool stands_for(const struct site_key *open, const struct site_key *other)
{
    return open->is_open &&
           g_str_has_prefix(g_quark_to_string(other->whole), g_quark_to_string(open->whole));
}

static bool have_same_sites(const struct candidate *a, const struct candidate *b)
{
    size_t count = a->finding.sites.count, paired = 0;
    bool *is_taken = alloc_zeroed(count, sizeof *is_taken);
    for (size_t i = 0; i < count && paired == i; i++) {
        for (size_t j = 0; j < count && paired == i; j++) {
            const struct site_key *x = &a->keys[i], *y = &b->keys[j];
            if (!is_taken[j] && x->caller == y->caller &&
                (x->whole == y->whole || stands_for(x, y) || stands_for(y, x))) {
                is_taken[j] = true;
                paired++;
            }
        }
    }
    free(is_taken);
    return paired == count;
}

static struct candidate make_candidate(const struct finding *finding, size_t order)
{
    struct site_key *keys = alloc_zeroed(finding->sites.count, sizeof *keys);
    bool is_open = false;
    for (size_t i = 0; i < finding->sites.count; i++) {
        keys[i] = make_key(finding->rule, &finding->sites.items[i]);
        is_open |= keys[i].is_open;
    }
    qsort(keys, finding->sites.count, sizeof *keys, compare_keys);
    return (struct candidate){*finding, keys, order, is_open};
}

static char *name_of_family(const struct candidate *candidate, bool by_whole)
{
    GString *name = g_string_new(rule_name(candidate->finding.rule));
    for (size_t i = 0; i < candidate->finding.sites.count; i++)
        g_string_append_printf(name, by_whole ? "=%" PRIu32 : " %" PRIu32,
                               by_whole ? candidate->keys[i].whole : candidate->keys[i].caller);
    return g_string_free(name, FALSE);
}

/* The candidates with the same callers, or with `by_whole` the same stacks. */
static struct family *find_family(struct likeness *likeness, const struct candidate *candidate,
                                  bool by_whole)
{
    char *text = name_of_family(candidate, by_whole);
    struct family *family;
    HASH_FIND_STR(likeness->families, text, family);
    if (family) {
        free(text);
        return family;
    }
    family = arena_keep(&likeness->scratch, NEW(struct family));
    family->name = arena_keep(&likeness->scratch, text);
    HASH_ADD_KEYPTR(hh, likeness->families, text, strlen(text), family);
    return family;
}

static struct candidate *find_among(const index_list *members, struct candidate *kept,
                                    const struct candidate *candidate)
{
    ARRAY_FOREACH (index, members)
        if (have_same_sites(&kept[*index], candidate))
            return &kept[*index];
    return NULL;
}

/* Gives the earlier one with the same sites; or else NULL, after keeping a shallow copy. */
static struct finding *find_or_keep(struct likeness *likeness, const struct finding *finding)
{
    size_t count = likeness->kept.count;
    struct candidate candidate = make_candidate(finding, count), *kept = likeness->kept.items;
    struct family *equals = find_family(likeness, &candidate, true);
    struct family *family = find_family(likeness, &candidate, false);
    struct candidate *same = find_among(&equals->members, kept, &candidate);
    if (!same)
        same = find_among(candidate.is_open ? &family->members : &family->open_members, kept,
                          &candidate);
    if (same) {
        free(candidate.keys);
        return &same->finding;
    }
    arena_keep(&likeness->scratch, candidate.keys);
    ARRAY_PUSH(&equals->members, count);
    ARRAY_PUSH(&family->members, count);
    if (candidate.is_open)
        ARRAY_PUSH(&family->open_members, count);
    ARRAY_PUSH(&likeness->kept, candidate);
    return NULL;
}

struct likeness *likeness_new(void)
{
    return NEW(struct likeness);
}

bool likeness_is_news(struct likeness *likeness, const struct finding *finding)
{
    struct finding *same = find_or_keep(likeness, finding);
    bool is_news = !same || finding->severity > same->severity;
    if (same && is_news)
        same->severity = finding->severity;
    return is_news;
}

void likeness_free(struct likeness *likeness)
{
    for (struct family *family = likeness->families; family; family = family->hh.next) {
        ARRAY_FREE(&family->members);
        ARRAY_FREE(&family->open_members);
    }
    HASH_CLEAR(hh, likeness->families);
    arena_free(&likeness->scratch);
    ARRAY_FREE(&likeness->kept);
    free(likeness);
}

/* The more severe one gives the wording and the example. */
static void join(struct finding *kept, struct finding *repeat)
{
    kept->count += repeat->count;
    process_list_join(&kept->processes, &repeat->processes);
    ARRAY_FOREACH (encounter, &repeat->encounters)
        ARRAY_PUSH(&kept->encounters, *encounter);
    if (repeat->severity > kept->severity) {
        struct finding milder = *kept;
        *kept = *repeat;
        kept->count = milder.count;
        kept->processes = milder.processes;
        milder.processes = repeat->processes;
        kept->encounters = milder.encounters;
        milder.encounters = repeat->encounters;
        *repeat = milder;
    }
    finding_clear(repeat);
}

static int compare_candidates(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    if (a->finding.severity != b->finding.severity)
        return a->finding.severity > b->finding.severity ? -1 : 1;
    if (a->finding.rule != b->finding.rule)
        return a->finding.rule < b->finding.rule ? -1 : 1;
    return a->order < b->order ? -1 : 1;
}

/* Remarks are equal if they read alike. */
static void merge_remarks(finding_list *remarks)
{
    GHashTable *known = g_hash_table_new_full(g_str_hash, g_str_equal, free, NULL);
    size_t count = 0;
    ARRAY_FOREACH (remark, remarks) {
        char *text = summary_remark(remark);
        struct finding *same = g_hash_table_lookup(known, text);
        if (same) {
            join(same, remark);
            free(text);
            continue;
        }
        remarks->items[count] = *remark;
        g_hash_table_insert(known, text, &remarks->items[count++]);
    }
    remarks->count = count;
    g_hash_table_destroy(known);
}

void report_merge_findings(struct report *report)
{
    merge_remarks(&report->remarks);
    struct likeness *likeness = likeness_new();
    ARRAY_FOREACH (finding, &report->findings) {
        ARRAY_FOREACH (encounter, &finding->encounters)
            encounter->process = finding->process;
        struct finding *same = find_or_keep(likeness, finding);
        if (same)
            join(same, finding);
    }
    struct candidate *kept = likeness->kept.items;
    report->findings.count = likeness->kept.count;
    if (kept)
        qsort(kept, report->findings.count, sizeof *kept, compare_candidates);
    ARRAY_FOREACH (candidate, &likeness->kept)
        report->findings.items[candidate - kept] = candidate->finding;
    likeness_free(likeness);
}
