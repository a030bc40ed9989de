/* The bytes that a launch touches through one argument. */
#ifndef CLRACE_KERNEL_ABSTRACT_FOOTPRINT_H
#define CLRACE_KERNEL_ABSTRACT_FOOTPRINT_H

#include "kernel/abstract/access.h"
#include "kernel/ir/launch.h"

struct kernel_code;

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
