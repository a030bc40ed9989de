/* The encounters of findings, with the names of their calls. */
#ifndef CLRACE_CLI_PROVE_PAIRS_H
#define CLRACE_CLI_PROVE_PAIRS_H

#include "finding/finding.h"
#include "trace/names.h"

struct pair {
    enum rule rule;
    size_t process;
    struct named_call earlier, later;
    struct named_call waiter; /* the later one's thread, at the time of the earlier one */
    uint32_t patience_ms;     /* 0 for what its times suggest */
};

enum { NS_PER_MS = 1000000 };

typedef ARRAY(struct pair) pair_list;
typedef ARRAY(struct named_call *) question_list;

struct pair pair_of(enum rule rule, struct encounter encounter);
/* Adds what names_find must answer. */
void pair_ask(struct pair *pair, question_list *questions);
/* The patience that covers so long a span, with room to spare. */
uint32_t patience_for_span(uint64_t span_ns);
/* How long a hold of the earlier call must last for the later one to come, if nothing but time
 * keeps them apart. No sleep of the later one's thread in between can be longer than half this. */
uint32_t pair_patience_ms(const struct pair *pair);

/* For qsort. Takes two lists of numbers in brackets, the weightiest first. */
#define COMPARE_KEYS(left, right) \
    compare_keys(KEYS left, KEYS right, sizeof(KEYS left) / sizeof(uint64_t))
#define KEYS(...) ((const uint64_t[]){__VA_ARGS__})

static inline int compare_keys(const uint64_t *left, const uint64_t *right, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (left[i] != right[i])
            return left[i] < right[i] ? -1 : 1;
    return 0;
}

/* Its two sites, as a key for a table. */
static inline void *pair_way(const struct pair *pair)
{
    return (void *)((uintptr_t)pair->earlier.name.site << 32 | pair->later.name.site);
}

static inline bool is_worker(uint32_t thread)
{
    return thread != 0 && thread != NAMING_CALLBACKS;
}

/* The first may name its thread loosely. */
static inline bool is_same_call(struct call_name a, struct call_name b)
{
    return a.site == b.site && a.occurrence == b.occurrence &&
           (a.thread == b.thread || schedule_is_loose(a.thread));
}

#endif
