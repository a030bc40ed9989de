/* Where a launch that did not end may be stuck. */
#ifndef CLRACE_KERNEL_CHECKS_LOOPS_H
#define CLRACE_KERNEL_CHECKS_LOOPS_H

#include "kernel/ir/summary.h"

struct kernel_code;

/* Of the loops that a kernel has, those that are least sure to end. */
struct kernel_loops {
    enum kernel_loop_end { LOOP_ENDS_BY_COUNT, LOOP_ENDS_BY_DATA, LOOP_NEVER_ENDS } end;
    const struct kernel_place *places[3];
    size_t count;
};

struct kernel_loops kernel_suspect_loops(const struct kernel_code *code);

#endif
