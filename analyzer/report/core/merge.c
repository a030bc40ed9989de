#include "report/core/merge.h"

#include "base/words.h"

#include <glib.h>
#include <inttypes.h>
#include <string.h>
#include <uthash.h>

/* A stack that holds only the caller stands for any whole stack with that caller. */
struct site_key {
    GQuark caller, whole;
    bool caller_only;
};

struct candidate {
    struct finding finding;
    struct site_key *keys;
    size_t order;
};

/* The candidates that share a rule and callers. */
struct family {
    char *name;
    ARRAY(size_t) members;
    UT_hash_handle hh;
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
    const struct frame *frames = site->stack->frames;
    size_t next = 0;
    for (bool is_caller = true; is_caller && next < site->stack->count; next++) {
        describe_frame(text, &frames[next]);
        is_caller = frames[next].is_inlined;
    }
    struct site_key key = {g_quark_from_string(text->str), 0, site->stack->caller_only};
    bool has_own = stack_own_frame(site->stack, 0);
    for (; next < site->stack->count; next++) {
        if (frames[next].is_own)
            describe_frame(text, &frames[next]);
        else if (!has_own)
            g_string_append_printf(text, "\n%" PRIx64 ":%" PRIu32, frames[next].offset,
                                   frames[next].line);
    }
    key.whole = g_quark_from_string(text->str);
    g_string_free(text, TRUE);
    return key;
}

/* Whole stacks sort first, so that they are paired before a lone caller can take their match. */
static int compare_keys(const void *left, const void *right)
{
    const struct site_key *a = left, *b = right;
    if (a->caller != b->caller)
        return a->caller < b->caller ? -1 : 1;
    return a->caller_only - b->caller_only;
}

static bool have_same_sites(const struct candidate *a, const struct candidate *b)
{
    size_t count = a->finding.sites.count, paired = 0;
    bool *is_taken = alloc_zeroed(count, sizeof *is_taken);
    for (size_t i = 0; i < count && paired == i; i++) {
        for (size_t j = 0; j < count && paired == i; j++) {
            const struct site_key *x = &a->keys[i], *y = &b->keys[j];
            if (!is_taken[j] && x->caller == y->caller &&
                (x->whole == y->whole || x->caller_only || y->caller_only)) {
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
    for (size_t i = 0; i < finding->sites.count; i++)
        keys[i] = make_key(finding->rule, &finding->sites.items[i]);
    qsort(keys, finding->sites.count, sizeof *keys, compare_keys);
    return (struct candidate){*finding, keys, order};
}

static struct family *find_family(struct family **families, const struct candidate *candidate,
                                  struct arena *scratch)
{
    GString *name = g_string_new(rule_name(candidate->finding.rule));
    for (size_t i = 0; i < candidate->finding.sites.count; i++)
        g_string_append_printf(name, " %" PRIu32, candidate->keys[i].caller);
    char *text = arena_keep(scratch, g_string_free(name, FALSE));
    struct family *family;
    HASH_FIND_STR(*families, text, family);
    if (!family) {
        family = arena_keep(scratch, NEW(struct family));
        family->name = text;
        HASH_ADD_KEYPTR(hh, *families, text, strlen(text), family);
    }
    return family;
}

/* The more severe one gives the wording and the example. */
static void join(struct finding *kept, struct finding *repeat)
{
    kept->count += repeat->count;
    process_list_join(&kept->processes, &repeat->processes);
    if (repeat->severity > kept->severity) {
        struct finding milder = *kept;
        *kept = *repeat;
        kept->count = milder.count;
        kept->processes = milder.processes;
        milder.processes = repeat->processes;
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

void report_merge_findings(struct report *report)
{
    struct candidate *kept = alloc_zeroed(report->findings.count, sizeof *kept);
    size_t count = 0;
    struct family *families = NULL;
    struct arena scratch = {0};
    ARRAY_FOREACH (finding, &report->findings) {
        struct candidate candidate = make_candidate(finding, count);
        arena_keep(&scratch, candidate.keys);
        struct family *family = find_family(&families, &candidate, &scratch);
        size_t i = 0;
        while (i < family->members.count &&
               !have_same_sites(&kept[family->members.items[i]], &candidate))
            i++;
        if (i < family->members.count) {
            join(&kept[family->members.items[i]].finding, &candidate.finding);
        } else {
            ARRAY_PUSH(&family->members, count);
            kept[count++] = candidate;
        }
    }
    qsort(kept, count, sizeof *kept, compare_candidates);
    for (size_t i = 0; i < count; i++)
        report->findings.items[i] = kept[i].finding;
    report->findings.count = count;
    for (struct family *family = families; family; family = family->hh.next)
        ARRAY_FREE(&family->members);
    HASH_CLEAR(hh, families);
    arena_free(&scratch);
    free(kept);
}
