#include "finding/rule.h"

#include "base/alloc.h"
#include "base/invariant.h"
#include "base/words.h"

#include <strings.h>

static const char *const names[] = {
#define RULE(id, name, scope, checker) name,
#include "finding/rules.def"
#undef RULE
};

static const enum rule_scope scopes[] = {
#define RULE(id, name, scope, checker) scope,
#include "finding/rules.def"
#undef RULE
};

const char *rule_name(enum rule rule)
{
    INVARIANT(rule < RULE_COUNT);
    return names[rule];
}

enum rule_scope rule_scope(enum rule rule)
{
    INVARIANT(rule < RULE_COUNT);
    return scopes[rule];
}

rule_set rule_set_of_scope(enum rule_scope scope)
{
    rule_set set = 0;
    for (enum rule rule = 0; rule < RULE_COUNT; rule++)
        if (scopes[rule] == scope)
            set |= RULE_BIT(rule);
    return set;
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

const char *severity_name(enum severity severity)
{
    return severity == SEVERITY_ERROR ? "error" : "warning";
}
