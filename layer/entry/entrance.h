/* The entrances: those of the table, and the spare ones for pointers that are handed out. */
#ifndef CLRACE_ENTRY_ENTRANCE_H
#define CLRACE_ENTRY_ENTRANCE_H

#include "calls/functions.h"

/* The table's row, whose target only exports use. NULL for an unknown name. */
struct entrance *entrance_named(const char *name);
struct entrance *entrance_of(enum function function);

/* A pointer to call in place of `target`, and the same one each time. `like` gives all but the
 * target; its function is FUNCTION_NONE if it is not modelled. */
void *entrance_open(const struct entrance *like, void *target);

void entrance_after_fork(void);

#endif
