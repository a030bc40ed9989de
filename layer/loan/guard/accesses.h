/* Catches an access to guarded memory: notes it with its stack, lifts the guard and lets it go on.
 */
#ifndef CLRACE_LOAN_GUARD_ACCESSES_H
#define CLRACE_LOAN_GUARD_ACCESSES_H

#include "loan/guard/guards.h"

void accesses_catch(struct trace_access access, enum walk_start start);

/* A system call fails on a protected page. Call the first before it with all that it may touch,
 * and the second after it with what it did. Both keep errno. */
void accesses_before_transfer(const void *start, size_t size, bool stores);
void accesses_after_transfer(const void *start, size_t size, bool stores, const char *function);

#endif
