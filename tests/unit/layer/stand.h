/* The layer's order and live check, without a process around them. They are a library of their own,
 * because the analyzer has other things of the same names. */
#ifndef CLRACE_TESTS_STAND_H
#define CLRACE_TESTS_STAND_H

#include <clrace/records.h>

#pragma GCC visibility push(default)

enum { STAND_ACTORS = 8, STAND_MOST_CALLS = 512 };

/* Calls are numbered by their stacks. */
struct stand_results {
    uint32_t completed_by[STAND_MOST_CALLS]; /* of an enqueue: the call that told, or 0 */
    bool is_unordered[STAND_MOST_CALLS][STAND_MOST_CALLS]; /* an earlier set, and a later one */
};

void stand_begin(struct stand_results *results);
void stand_call(const struct trace_record *record);
void stand_lock_and_unlock(uint32_t actor, const void *lock);

#pragma GCC visibility pop

#endif
