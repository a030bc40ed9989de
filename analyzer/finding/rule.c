#include "finding/rule.h"

#include "base/alloc.h"
#include "base/words.h"

#include <strings.h>

static const char *const names[RULE_COUNT] = {
    [RULE_KERNEL_ARG_RACE] = "kernel-arg-race",
    [RULE_KERNEL_ARG_CLOBBER] = "kernel-arg-clobber",
    [RULE_MEMORY_RACE] = "memory-race",
    [RULE_HOST_MEMORY_RACE] = "host-memory-race",
    [RULE_MAPPED_ACCESS] = "mapped-access",
    [RULE_MISSING_FLUSH] = "missing-flush",
    [RULE_DEADLOCK] = "deadlock",
    [RULE_USE_AFTER_RELEASE] = "use-after-release",
    [RULE_BARRIER_DIVERGENCE] = "barrier-divergence",
    [RULE_SPIN_WAIT] = "spin-wait",
    [RULE_WORK_ITEM_RACE] = "work-item-race",
};

const char *rule_name(enum rule rule)
{
    return names[rule];
}

enum rule rule_find(const char *name, char **error)
{
    for (enum rule rule = 0; rule < RULE_COUNT; rule++)
        if (strcasecmp(name, names[rule]) == 0)
            return rule;
    const char *nearest = words_nearest(name, names, RULE_COUNT);
    *error = nearest ? alloc_format("unknown rule '%s'; did you mean '%s'?", name, nearest)
                     : alloc_format("unknown rule '%s'; 'clrace explain' lists them", name);
    return RULE_COUNT;
}

bool rule_is_about_kernel_code(enum rule rule)
{
    return rule == RULE_BARRIER_DIVERGENCE || rule == RULE_SPIN_WAIT || rule == RULE_WORK_ITEM_RACE;
}

const char *severity_name(enum severity severity)
{
    return severity == SEVERITY_ERROR ? "error" : "warning";
}
