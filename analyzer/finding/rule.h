/* The rules, in the order in which reports list them. */
#ifndef CLRACE_FINDING_RULE_H
#define CLRACE_FINDING_RULE_H

#include <stdbool.h>

enum rule {
    RULE_KERNEL_ARG_RACE,
    RULE_KERNEL_ARG_CLOBBER,
    RULE_MEMORY_RACE,
    RULE_HOST_MEMORY_RACE,
    RULE_MAPPED_ACCESS,
    RULE_MISSING_FLUSH,
    RULE_DEADLOCK,
    RULE_USE_AFTER_RELEASE,
    RULE_BARRIER_DIVERGENCE,
    RULE_SPIN_WAIT,
    RULE_WORK_ITEM_RACE,
    RULE_COUNT
};

enum severity { SEVERITY_WARNING, SEVERITY_ERROR };

const char *rule_name(enum rule rule);
/* In any letter case. On failure gives RULE_COUNT and a line in `error` for the caller to free. */
enum rule rule_find(const char *name, char **error);
/* Whether its findings lie in a kernel's code and not in the order of the host's calls. */
bool rule_is_about_kernel_code(enum rule rule);
const char *severity_name(enum severity severity);

#endif
