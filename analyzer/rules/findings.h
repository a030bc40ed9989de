/* Collects findings, one for all repeats at the same sites, and the gaps in what was checked. */
#ifndef CLRACE_RULES_FINDINGS_H
#define CLRACE_RULES_FINDINGS_H

#include "finding/verdict.h"
#include "model/model.h"

enum { FINDINGS_MAX = 10000, FINDINGS_MAX_SUPPRESSED = 1 << 20, GAPS_MAX = 100 };

struct site_index {
    struct finding_entry *entry;
    size_t site;
};

struct findings {
    const struct findings_options *options;
    struct verdict verdict;
    struct finding_entry *table, *latest;
    ARRAY(struct finding_entry *) entries; /* of the verdict's findings */
    size_t sifted_count;                   /* of those that are known not to be suppressed */
    struct hashed_stack *stacks;
    ARRAY(char *) phrases;
    ARRAY(struct site_index) without_nearby_stack;
};

struct finding_key {
    enum rule rule;
    uint32_t stacks[3]; /* in any order */
    uint64_t variant;   /* tells apart findings at the same sites */
};

/* The key of a race, whichever side came first. */
static inline struct finding_key finding_key_of_pair(enum rule rule, uint32_t a, uint32_t b)
{
    return (struct finding_key){rule, {a < b ? a : b, a < b ? b : a}, 0};
}

/* Counts the finding once per `occasion`. If it is new, or now an error, gives it blank for the
 * caller to describe; otherwise NULL. */
struct finding *findings_add(struct findings *findings, struct finding_key key,
                             enum severity severity, uint64_t occasion);
/* The same for a finding that was seen `count` times. */
struct finding *findings_add_many(struct findings *findings, struct finding_key key,
                                  enum severity severity, uint64_t count);
/* For clrace prove: the two sides of the finding that was counted last. */
void findings_note_encounter(struct findings *findings, struct site earlier, struct site later);
/* The finding that was counted last, the first time that it is seen with its two sites in the other
 * order, as in a loop; otherwise NULL. */
struct finding *findings_turned_round(struct findings *findings, uint32_t first_stack);
/* Copies its text. */
void findings_add_gap(struct findings *findings, struct gap gap);
/* The finding's last site has only its caller; it gets the stack of that thread's next launch. */
void findings_await_launch(struct findings *findings, const struct finding *finding);
void findings_note_launch(struct findings *findings, uint32_t thread, uint32_t stack);
/* Hands the verdict over. */
struct verdict findings_finish(struct findings *findings);

/* Text that lasts until the next finding is added. */
__attribute__((cold, format(printf, 2, 3))) const char *phrase(struct findings *findings,
                                                               const char *format, ...);

const struct stack *findings_stack(const struct findings *findings, uint32_t id);
/* Adds the site of a call. The result is valid until the next site is added. */
struct finding_site *finding_add_call(struct findings *findings, struct finding *finding,
                                      const char *role, const char *detail, struct site site);
/* Places the last site in its kernel's code, unless `place` is NULL. */
void finding_set_place(struct finding *finding, const struct kernel_place *place);

#endif
