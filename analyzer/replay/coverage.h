/* How much was checked, and what was not. A zeroed coverage is ready. */
#ifndef CLRACE_REPLAY_COVERAGE_H
#define CLRACE_REPLAY_COVERAGE_H

#include "rules/rules.h"

struct coverage {
    struct thread_seen *threads;
};

void coverage_count_call(struct coverage *coverage, struct rules *rules);
/* Adds the totals, the devices, and the gaps that are no single rule's. */
void coverage_finish(struct coverage *coverage, struct rules *rules);

#endif
