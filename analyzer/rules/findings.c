#include "rules/findings.h"

#include "base/invariant.h"
#include "finding/essence.h"

#include <xxhash.h>

struct finding_entry {
    uint64_t hash;
    size_t index;
    uint64_t occasion;
    bool was_turned_round;
    bool is_suppressed; /* and no longer in the verdict */
    UT_hash_handle hh;
};

struct hashed_stack {
    uint64_t id, hash;
    UT_hash_handle hh;
};

static void clear_phrases(struct findings *findings)
{
    ARRAY_FOREACH (text, &findings->phrases)
        free(*text);
    findings->phrases.count = 0;
}

static uint64_t hash_of_stack(struct findings *findings, uint64_t id)
{
    if (!id || !findings->options->resolve)
        return id;
    struct hashed_stack *known;
    TABLE_FIND(findings->stacks, &id, known);
    if (!known) {
        known = NEW(struct hashed_stack);
        known->id = id;
        known->hash = essence_hash(findings_stack(findings, (uint32_t)id));
        TABLE_ADD(findings->stacks, id, known);
    }
    return known->hash;
}

static uint64_t hash_of_key(struct findings *findings, const struct finding_key *key)
{
    uint64_t words[] = {key->rule, key->variant, 0};
    for (size_t i = 0; i < COUNT_OF(key->stacks); i++) {
        uint64_t hash = hash_of_stack(findings, key->stacks[i]);
        words[2] += XXH3_64bits(&hash, sizeof hash);
    }
    return XXH3_64bits(words, sizeof words);
}

static void drop_suppressed(struct findings *findings)
{
    const struct findings_options *options = findings->options;
    struct verdict *verdict = &findings->verdict;
    if (!options->is_suppressed || verdict->totals.suppressed >= FINDINGS_MAX_SUPPRESSED)
        return;
    size_t kept = findings->sifted_count;
    for (size_t i = kept; i < verdict->findings.count; i++) {
        struct finding_entry *entry = findings->entries.items[i];
        entry->is_suppressed =
            options->is_suppressed(options->context, &verdict->findings.items[i]);
        if (entry->is_suppressed) {
            finding_clear(&verdict->findings.items[i]);
            verdict->totals.suppressed++;
            continue;
        }
        entry->index = kept++;
        verdict->findings.items[entry->index] = verdict->findings.items[i];
        findings->entries.items[entry->index] = entry;
    }
    verdict->findings.count = findings->entries.count = findings->sifted_count = kept;
}

static bool make_room(struct findings *findings, enum severity severity)
{
    /* Warnings get half of the room, so that they cannot crowd out the errors. */
    size_t room = severity == SEVERITY_ERROR ? FINDINGS_MAX : FINDINGS_MAX / 2;
    room += findings->options->extra_room;
    if (findings->entries.count >= room)
        drop_suppressed(findings);
    return findings->entries.count < room;
}

static struct finding_entry *entry_for(struct findings *findings, struct finding_key key,
                                       enum severity severity)
{
    uint64_t hash = hash_of_key(findings, &key);
    struct finding_entry *entry;
    TABLE_FIND(findings->table, &hash, entry);
    if (entry || !make_room(findings, severity))
        return entry;
    entry = NEW(struct finding_entry);
    entry->hash = hash;
    entry->index = findings->entries.count;
    TABLE_ADD(findings->table, hash, entry);
    ARRAY_PUSH(&findings->entries, entry);
    ARRAY_PUSH(&findings->verdict.findings, (struct finding){.rule = key.rule});
    INVARIANT(findings->entries.count == findings->verdict.findings.count);
    return entry;
}

static struct finding *add(struct findings *findings, struct finding_key key,
                           enum severity severity, uint64_t occasion, uint64_t count)
{
    INVARIANT(count > 0);
    findings->latest = NULL;
    if (findings->options->disabled[key.rule])
        return NULL;
    struct finding_entry *entry = findings->latest = entry_for(findings, key, severity);
    if (!entry) {
        findings_add_gap(
            findings,
            (struct gap){.reason = "the trace has more distinct findings than a report holds",
                         .remedy = "fix those that are listed, and run again",
                         .rules = RULE_BIT(key.rule)});
        return NULL;
    }
    if (entry->is_suppressed)
        return NULL;
    struct finding *finding = &findings->verdict.findings.items[entry->index];
    bool is_new = finding->count == 0;
    if (is_new || occasion == 0 || entry->occasion != occasion)
        finding->count += count;
    entry->occasion = occasion;
    if (!is_new && severity <= finding->severity)
        return NULL;
    entry->was_turned_round = false;
    uint64_t total = finding->count;
    encounter_list encounters = finding->encounters;
    finding->encounters.items = NULL;
    finding_clear(finding);
    *finding = (struct finding){
        .rule = key.rule, .severity = severity, .count = total, .encounters = encounters};
    clear_phrases(findings);
    return finding;
}

struct finding *findings_add(struct findings *findings, struct finding_key key,
                             enum severity severity, uint64_t occasion)
{
    return add(findings, key, severity, occasion, 1);
}

struct finding *findings_add_many(struct findings *findings, struct finding_key key,
                                  enum severity severity, uint64_t count)
{
    return add(findings, key, severity, 0, count);
}

void findings_note_encounter(struct findings *findings, struct site earlier, struct site later)
{
    const struct finding_entry *entry = findings->latest;
    if (!findings->options->keeps_encounters || !entry || entry->is_suppressed)
        return;
    struct finding *finding = &findings->verdict.findings.items[entry->index];
    size_t count = finding->encounters.count;
    INVARIANT(finding->encounters.capacity == 0 || finding->encounters.items);
    const struct encounter *last = count ? &finding->encounters.items[count - 1] : NULL;
    bool is_repeat =
        last && last->earlier.time_ns == earlier.time_ns && last->later.time_ns == later.time_ns;
    if (!is_repeat && count < MOST_ENCOUNTERS)
        ARRAY_PUSH(&finding->encounters, (struct encounter){0,
                                                            {earlier.thread, earlier.time_ns},
                                                            {later.thread, later.time_ns}});
}

struct finding *findings_turned_round(struct findings *findings, uint32_t first_stack)
{
    struct finding_entry *entry = findings->latest;
    if (!entry || entry->is_suppressed || entry->was_turned_round)
        return NULL;
    struct finding *finding = &findings->verdict.findings.items[entry->index];
    entry->was_turned_round = hash_of_stack(findings, finding->sites.items[0].stack->id) !=
                              hash_of_stack(findings, first_stack);
    return entry->was_turned_round ? finding : NULL;
}

void findings_add_gap(struct findings *findings, struct gap gap)
{
    struct verdict *verdict = &findings->verdict;
    if (gaps_join(&verdict->gaps, &gap))
        return;
    if (verdict->gaps.count >= GAPS_MAX)
        gap = (struct gap){.reason = "there are further reasons, too many to list"};
    verdict_add_gap(verdict, gap);
}

void findings_await_launch(struct findings *findings, const struct finding *finding)
{
    enum { MAX_AWAITING = 64 };
    if (findings->without_nearby_stack.count < MAX_AWAITING)
        ARRAY_PUSH(
            &findings->without_nearby_stack,
            (struct site_index){findings->entries.items[finding - findings->verdict.findings.items],
                                finding->sites.count - 1});
}

/* NULL if the finding has since been dropped, or described anew with fewer sites. */
static struct finding_site *awaiting_site(struct findings *findings, const struct site_index *index)
{
    if (index->entry->is_suppressed)
        return NULL;
    struct finding *finding = &findings->verdict.findings.items[index->entry->index];
    return index->site < finding->sites.count ? &finding->sites.items[index->site] : NULL;
}

void findings_note_launch(struct findings *findings, uint32_t thread, uint32_t stack)
{
    for (size_t i = findings->without_nearby_stack.count; i-- > 0;) {
        struct site_index *index = &findings->without_nearby_stack.items[i];
        struct finding_site *site = awaiting_site(findings, index);
        if (site && site->thread != thread)
            continue;
        if (site && site->nearby_stack == &stack_empty)
            site->nearby_stack = findings_stack(findings, stack);
        *index = findings->without_nearby_stack.items[--findings->without_nearby_stack.count];
    }
}

struct verdict findings_finish(struct findings *findings)
{
    TABLE_CLEAR(findings->table, free);
    TABLE_CLEAR(findings->stacks, free);
    ARRAY_FREE(&findings->entries);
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

const struct stack *findings_stack(const struct findings *findings, uint32_t id)
{
    const struct findings_options *options = findings->options;
    return id && options->resolve ? options->resolve(options->context, id) : &stack_empty;
}

struct finding_site *finding_add_call(struct findings *findings, struct finding *finding,
                                      const char *role, const char *detail, struct site site)
{
    return finding_add_site(finding,
                            (struct finding_site){.role = role,
                                                  .detail = detail,
                                                  .call = site.function,
                                                  .thread = site.thread,
                                                  .time_ns = site.time_ns,
                                                  .stack = findings_stack(findings, site.stack)});
}

void finding_set_place(struct finding *finding, const struct kernel_place *place)
{
    if (!place)
        return;
    finding_set_source(finding, place->file, place->line, place->text);
    if (!place->source)
        return;
    finding_quote_string(finding, place->source->text.data, place->source->text.size);
    struct kernel_place home = place_at_home(place, SEEK_EVERYWHERE);
    if (home.file != place->file)
        finding_move_home(finding, home.file, home.line);
}
