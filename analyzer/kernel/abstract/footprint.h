/* The bytes that a launch touches through one argument. */
#ifndef CLRACE_KERNEL_ABSTRACT_FOOTPRINT_H
#define CLRACE_KERNEL_ABSTRACT_FOOTPRINT_H

#include "base/region.h"
#include "kernel/ir/launch.h"
#include "kernel/ir/summary.h"

struct kernel_code;

struct kernel_access {
    enum kernel_use use; /* one bit */
    /* NULL if the launch certainly touches every byte; else why it only may. */
    const char *doubt;
    struct region region; /* from `slack` bytes before the pointer, and within the object */
    const struct kernel_place *place; /* may be NULL */
};

struct kernel_footprint {
    const struct kernel_access *accesses;
    size_t count;
};

/* What a launch does through one memory argument or variable. Valid until the next call on this
 * analyzer; places and doubts last as long as the analyzer. Only for code without an obstacle. */
struct kernel_footprint kernel_footprint(struct kernel_code *code,
                                         const struct kernel_launch *launch, size_t argument);

/* Equal for launches whose footprints are all the same, and works out none of them. Only for code
 * without an obstacle. */
uint64_t kernel_footprints_key(struct kernel_code *code, const struct kernel_launch *launch);

#endif
