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
};

typedef ARRAY(struct pair) pair_list;
typedef ARRAY(struct named_call *) question_list;

struct pair pair_of(enum rule rule, struct encounter encounter);
/* Adds what names_find must answer. */
void pair_ask(struct pair *pair, question_list *questions);
/* How long a hold of the earlier call must last for the later one to come, if nothing but time
 * keeps them apart. No sleep of the later one's thread in between can be longer than half this. */
uint32_t pair_patience_ms(const struct pair *pair);

static inline bool is_same_call(struct call_name a, struct call_name b)
{
    return naming_is_same_place(a, b) && a.occurrence == b.occurrence;
}

#endif
