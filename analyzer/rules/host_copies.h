/* host-memory-race between a command and a call that reads host memory itself. */
#ifndef CLRACE_RULES_HOST_COPIES_H
#define CLRACE_RULES_HOST_COPIES_H

#include "rules/rules.h"

/* Takes the entry of a call that creates an object. */
void host_copies_check(struct rules *rules);

#endif
