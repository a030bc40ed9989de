#include "rules/findings.h"

#include <string.h>
#include <xxhash.h>

struct finding_entry {
    uint64_t hash;
    size_t index;
    uint64_t occasion;
    bool was_turned_round;
    UT_hash_handle hh;
};

static void clear_finding(struct verdict_finding *finding)
{
    ARRAY_FOREACH (site, &finding->sites) {
        char *texts[] = {site->role,   site->detail,      site->call,
                         site->kernel, site->source_file, site->source_text};
        for (size_t i = 0; i < COUNT_OF(texts); i++)
            free(texts[i]);
    }
    ARRAY_FREE(&finding->sites);
    ARRAY_FOREACH (origin, &finding->origins)
        free(origin->object);
    ARRAY_FREE(&finding->origins);
    free(finding->message);
    free(finding->explanation);
    free(finding->fix);
}

void verdict_free(struct verdict *verdict)
{
    ARRAY_FOREACH (finding, &verdict->findings)
        clear_finding(finding);
    ARRAY_FREE(&verdict->findings);
    ARRAY_FOREACH (gap, &verdict->gaps) {
        free(gap->reason);
        free(gap->remedy);
    }
    ARRAY_FREE(&verdict->gaps);
    ARRAY_FOREACH (device, &verdict->devices)
        free(*device);
    ARRAY_FREE(&verdict->devices);
}

static void clear_phrases(struct findings *findings)
{
    ARRAY_FOREACH (text, &findings->phrases)
        free(*text);
    findings->phrases.count = 0;
}

static struct finding_entry *entry_for(struct findings *findings, struct finding_key key,
                                       enum severity severity)
{
    const uint64_t words[] = {key.rule, key.stacks[0], key.stacks[1], key.stacks[2], key.variant};
    uint64_t hash = XXH3_64bits(words, sizeof words);
    struct finding_entry *entry;
    TABLE_FIND(findings->table, &hash, entry);
    /* Warnings get half of the room, so that they cannot crowd out the errors. */
    size_t room = severity == SEVERITY_ERROR ? FINDINGS_MAX : FINDINGS_MAX / 2;
    if (entry || findings->verdict.findings.count >= room)
        return entry;
    entry = NEW(struct finding_entry);
    entry->hash = hash;
    entry->index = findings->verdict.findings.count;
    TABLE_ADD(findings->table, hash, entry);
    ARRAY_PUSH(&findings->verdict.findings, (struct verdict_finding){.rule = key.rule});
    return entry;
}

static struct verdict_finding *add(struct findings *findings, struct finding_key key,
                                   enum severity severity, uint64_t occasion, uint64_t count)
{
    findings->latest = NULL;
    if (findings->options->disabled[key.rule])
        return NULL;
    struct finding_entry *entry = findings->latest = entry_for(findings, key, severity);
    if (!entry) {
        findings_add_gap(findings, "the trace has more distinct findings than a report holds",
                         "fix those that are listed, and run again", NULL, 0);
        return NULL;
    }
    struct verdict_finding *finding = &findings->verdict.findings.items[entry->index];
    bool is_new = finding->count == 0;
    if (is_new || occasion == 0 || entry->occasion != occasion)
        finding->count += count;
    entry->occasion = occasion;
    if (!is_new && severity <= finding->severity)
        return NULL;
    entry->was_turned_round = false;
    clear_finding(finding);
    *finding =
        (struct verdict_finding){.rule = key.rule, .severity = severity, .count = finding->count};
    clear_phrases(findings);
    return finding;
}

struct verdict_finding *findings_add(struct findings *findings, struct finding_key key,
                                     enum severity severity, uint64_t occasion)
{
    return add(findings, key, severity, occasion, 1);
}

struct verdict_finding *findings_add_many(struct findings *findings, struct finding_key key,
                                          enum severity severity, uint64_t count)
{
    return add(findings, key, severity, 0, count);
}

struct verdict_finding *findings_turned_round(struct findings *findings, uint32_t first_stack)
{
    struct finding_entry *entry = findings->latest;
    if (!entry || entry->was_turned_round)
        return NULL;
    struct verdict_finding *finding = &findings->verdict.findings.items[entry->index];
    entry->was_turned_round = finding->sites.items[0].stack != first_stack;
    return entry->was_turned_round ? finding : NULL;
}

static char *copy_or_null(const char *text)
{
    return text ? alloc_string(text) : NULL;
}

void findings_add_gap(struct findings *findings, const char *reason, const char *remedy,
                      const char *unit, uint64_t count)
{
    static const char overflow[] = "there are further reasons, too many to list";
    ARRAY_FOREACH (gap, &findings->verdict.gaps) {
        if (strcmp(gap->reason, reason) == 0) {
            gap->count += count;
            return;
        }
    }
    if (findings->verdict.gaps.count >= GAPS_MAX && reason != overflow)
        findings_add_gap(findings, overflow, NULL, NULL, 0);
    else
        ARRAY_PUSH(&findings->verdict.gaps,
                   (struct verdict_gap){alloc_string(reason), copy_or_null(remedy), unit, count});
}

void findings_await_launch(struct findings *findings, const struct verdict_finding *finding)
{
    enum { MAX_AWAITING = 64 };
    if (findings->without_nearby_stack.count < MAX_AWAITING)
        ARRAY_PUSH(&findings->without_nearby_stack,
                   (struct site_index){(size_t)(finding - findings->verdict.findings.items),
                                       finding->sites.count - 1});
}

void findings_note_launch(struct findings *findings, uint32_t thread, uint32_t stack)
{
    for (size_t i = findings->without_nearby_stack.count; i-- > 0;) {
        struct site_index *index = &findings->without_nearby_stack.items[i];
        struct verdict_finding *finding = &findings->verdict.findings.items[index->finding];
        struct verdict_site *site = &finding->sites.items[index->site];
        if (site->thread != thread)
            continue;
        if (!site->nearby_stack)
            site->nearby_stack = stack;
        *index = findings->without_nearby_stack.items[--findings->without_nearby_stack.count];
    }
}

struct verdict findings_finish(struct findings *findings)
{
    TABLE_CLEAR(findings->table, free);
    clear_phrases(findings);
    ARRAY_FREE(&findings->phrases);
    ARRAY_FREE(&findings->without_nearby_stack);
    return findings->verdict;
}

const char *phrase(struct findings *findings, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = alloc_vformat(format, arguments);
    va_end(arguments);
    ARRAY_PUSH(&findings->phrases, text);
    return text;
}

const char *phrase_place(struct findings *findings, uint32_t stack)
{
    char *text = findings->options->locate(findings->options->context, stack);
    ARRAY_PUSH(&findings->phrases, text);
    return text;
}

void finding_explain(struct verdict_finding *finding, const char *message, const char *explanation,
                     const char *fix)
{
    finding->message = alloc_string(message);
    finding->explanation = copy_or_null(explanation);
    finding->fix = copy_or_null(fix);
}

struct verdict_site *finding_add_site(struct verdict_finding *finding, const char *role,
                                      const char *detail, struct site site)
{
    ARRAY_PUSH(&finding->sites, (struct verdict_site){.role = alloc_string(role),
                                                      .detail = copy_or_null(detail),
                                                      .call = copy_or_null(site.function),
                                                      .thread = site.thread,
                                                      .time_ns = site.time_ns,
                                                      .stack = site.stack});
    return &finding->sites.items[finding->sites.count - 1];
}

void finding_add_origin(struct verdict_finding *finding, const char *object, uint32_t stack)
{
    ARRAY_FOREACH (origin, &finding->origins)
        if (strcmp(origin->object, object) == 0)
            return;
    ARRAY_PUSH(&finding->origins, (struct verdict_origin){alloc_string(object), stack});
}

void site_set_source(struct verdict_site *site, const struct kernel_place *place)
{
    if (!place)
        return;
    site->source_file = copy_or_null(place->file);
    site->source_text = copy_or_null(place->text);
    site->source_line = place->line;
}
