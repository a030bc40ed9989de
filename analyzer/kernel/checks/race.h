/* work-item-race: compares the accesses in a sample of a launch. */
#ifndef CLRACE_KERNEL_CHECKS_RACE_H
#define CLRACE_KERNEL_CHECKS_RACE_H

#include "kernel/checks/hazard.h"
#include "kernel/checks/sample.h"

struct race_outcome {
    int64_t steps;
    bool used_stored_values;  /* which may depend on arguments outside the slice */
    bool lacks_stored_values; /* so the data could turn a warning into an error */
    bool is_whole;            /* the sample was the whole launch, and left no doubt */
};

/* Where arguments share memory, even the buffers that are only read matter. */
struct slice *race_slice(const struct ir *ir, bool arguments_alias);
struct race_outcome race_check(struct kernel_code *code, const struct slice *slice,
                               const struct sample_request *request, struct hazards *hazards);

#endif
