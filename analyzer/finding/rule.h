/* What all parts may know of a rule. rules.def lists them. */
#ifndef CLRACE_FINDING_RULE_H
#define CLRACE_FINDING_RULE_H

#include <stdbool.h>
#include <stdint.h>

enum rule {
#define RULE(id, name, scope, checker) RULE_##id,
#include "finding/rules.def"
#undef RULE
    RULE_COUNT
};

/* Where a rule's findings lie, which tells a report how to show them. */
enum rule_scope {
    SCOPE_HOST_CALLS, /* between the calls of threads, so their times matter */
    SCOPE_COMMANDS,   /* in the order of commands, waits and the host's use of memory */
    SCOPE_KERNEL_CODE /* within one launch */
};

enum severity { SEVERITY_WARNING, SEVERITY_ERROR };

typedef uint32_t rule_set;
#define RULE_BIT(rule) ((rule_set)1 << (rule))
_Static_assert(RULE_COUNT <= 32, "a rule_set has a bit for each rule");

const char *rule_name(enum rule rule);
enum rule_scope rule_scope(enum rule rule);
rule_set rule_set_of_scope(enum rule_scope scope);
/* In any letter case. On failure gives RULE_COUNT and a line in `error` for the caller to free. */
enum rule rule_find(const char *name, char **error);
const char *severity_name(enum severity severity);

#endif
