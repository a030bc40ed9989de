/* The search for races between commands, for the rules that know of further accesses. */
#ifndef CLRACE_RULES_MEMORY_RACE_H
#define CLRACE_RULES_MEMORY_RACE_H

#include "rules/rules.h"

/* Checks one touch of the starting command, without adding it to the history. */
void memory_race_check(struct rules *rules, const struct event *event, const struct touch *touch);

#endif
