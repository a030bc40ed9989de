/* The fixes that several rules give. */
#ifndef CLRACE_RULES_FIXES_H
#define CLRACE_RULES_FIXES_H

#include "history/touch.h"
#include "rules/findings.h"

struct fix_call fix_call_at(struct findings *findings, uint32_t stack);
struct fix_call fix_call_of(struct findings *findings, const struct command *command);
/* Makes `to` run after `from`. */
struct fix fix_ordering(struct findings *findings, const struct command *from,
                        const struct command *to, struct excuse excuse);
/* Keeps threads from sharing a kernel's arguments. `launch` is 0 for any. */
struct fix fix_own_kernel(struct findings *findings, const struct object *kernel, uint32_t launch);

#endif
