#include "rules/kernel_gaps.h"

#include "kernel/checks/naming.h"

#include <glib.h>
#include <xxhash.h>

struct open_tally {
    uint64_t key;
    char *reason, *remedy;
    const struct kernel_place *place;
    rule_set rules;
    uint64_t count;
    UT_hash_handle hh;
};

static uint64_t key_with_text(uint64_t key, const char *text)
{
    return XXH3_64bits_withSeed(text, strlen(text), key);
}

/* False for a line that is new. One past what a report holds is enough to say that there are more.
 */
static bool count_again(struct open_tally *tallies, uint64_t key)
{
    struct open_tally *tally;
    TABLE_FIND(tallies, &key, tally);
    if (tally)
        tally->count++;
    return tally || HASH_COUNT(tallies) > GAPS_MAX;
}

static void add(struct open_tally **tallies, uint64_t key, struct open_question question,
                struct execution execution)
{
    struct open_tally *tally = NEW(struct open_tally);
    char *open = open_question_phrase(&question);
    *tally = (struct open_tally){.key = key,
                                 .reason = alloc_format("%s; %s", open, execution.shortfall),
                                 .remedy = g_strdup(execution.remedy),
                                 .place = question.place,
                                 .rules = question.rules,
                                 .count = 1};
    TABLE_ADD(*tallies, key, tally);
    free(open);
}

void kernel_gaps_add(struct open_tally **tallies, struct open_question question,
                     struct execution execution)
{
    uint64_t key =
        key_with_text(key_with_text(question.rules, question.subject), execution.shortfall);
    if (question.rules && !count_again(*tallies, key))
        add(tallies, key, question, execution);
}

static char *describe_read(const struct launch *launch, struct unwritten_read read)
{
    const struct kernel_parameter *parameter =
        parameter_of(kernel_summary(launch->code), (size_t)read.operand->argument);
    char *where = place_phrase(read.place);
    char *what = !parameter ? alloc_string("through a pointer in memory")
                 : parameter->name
                     ? alloc_format("of argument %d '%s'", read.operand->argument, parameter->name)
                     : alloc_format("of argument %d", read.operand->argument);
    char *text = alloc_format(
        "the read %s%s in kernel %s, as it may read bytes that no earlier command has written",
        what, where, launch->name);
    free(what);
    free(where);
    return text;
}

void kernel_gaps_add_read(struct open_tally **tallies, const struct launch *launch,
                          struct unwritten_read read, struct execution execution)
{
    uint64_t access = (uint64_t)read.operand->argument << 32 | (read.place ? read.place->line : 0);
    uint64_t key = key_with_text(key_with_text(access, launch->name), execution.shortfall);
    if (count_again(*tallies, key))
        return;
    char *subject = describe_read(launch, read);
    add(tallies, key,
        (struct open_question){RULE_BIT(RULE_UNINITIALIZED_READ), subject, read.place}, execution);
    free(subject);
}

static void free_tally(struct open_tally *tally)
{
    free(tally->reason);
    free(tally->remedy);
    free(tally);
}

void kernel_gaps_finish(struct open_tally **tallies, struct findings *findings)
{
    for (const struct open_tally *tally = *tallies; tally; tally = tally->hh.next) {
        char *reason = place_rephrase_at_home(tally->place, tally->reason);
        findings_add_gap(findings, (struct gap){.reason = reason,
                                                .remedy = tally->remedy,
                                                .unit = "launch",
                                                .count = tally->count,
                                                .rules = tally->rules});
        free(reason);
    }
    TABLE_CLEAR(*tallies, free_tally);
}
