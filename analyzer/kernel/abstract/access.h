/* Bytes that a launch touches in one way. */
#ifndef CLRACE_KERNEL_ABSTRACT_ACCESS_H
#define CLRACE_KERNEL_ABSTRACT_ACCESS_H

#include "base/region.h"
#include "kernel/ir/summary.h"

struct kernel_access {
    enum kernel_use use; /* one bit */
    /* NULL if the launch certainly touches every byte; else why it only may. */
    const char *doubt;
    struct region region; /* from `slack` bytes before the pointer, and within the object */
    const struct kernel_place *place; /* may be NULL */
};

#endif
