/* The layer's own markers and callbacks, by which it finds out what has ended in fact. */
#ifndef CLRACE_LOAN_GUARD_MARKERS_H
#define CLRACE_LOAN_GUARD_MARKERS_H

#include "base/opencl.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* Behind the queue's commands so far; NULL on failure. */
cl_event markers_add(uint64_t queue);

/* A *loose* marker keeps neither its queue nor its context alive. Count it here before adding it,
 * and it is taken off when it ends. */
extern atomic_uint markers_loose;
void markers_add_loose(uint64_t queue);

/* A driver may compile a kernel between the enqueue of its first launch and its start. */
void markers_follow_first_launch(cl_event launch);

struct patience {
    uint64_t ns;
    bool waits_for_compiler; /* that time does not count */
};

/* Whether these and the loose ones have ended in time. It releases them. */
bool markers_await(const cl_event *markers, size_t count, struct patience patience);
void markers_after_fork(void);

#endif
