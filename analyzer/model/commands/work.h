/* What a command does, apart from when: its launch, and the bytes that it may touch. */
#ifndef CLRACE_MODEL_COMMANDS_WORK_H
#define CLRACE_MODEL_COMMANDS_WORK_H

#include "model/commands/launch.h"

#include <glib.h>

enum { NO_ARGUMENT = -1 };

#define USES_WRITING (KERNEL_WRITES | KERNEL_WRITES_ATOMICALLY)
#define USES_READING (KERNEL_READS | KERNEL_READS_ATOMICALLY)

struct operand {
    struct memory *memory; /* NULL for plain host memory */
    struct region region;  /* in the memory's space */
    unsigned uses;         /* enum kernel_use bits */
    int argument;
    bool needs_footprint; /* the region is only a bound: the kernel's code gives the bytes */
    const char *doubt;    /* why it only may touch the bytes, or NULL */
};

struct work {
    enum trace_command kind;
    struct launch *launch;
    ARRAY(struct operand) operands;
    GBytes *pattern; /* of a fill within a command buffer, if it is known */
};

/* A new operand, empty but for its memory. */
struct operand *work_add(struct work *work, struct memory *memory);
struct work work_copy(const struct work *work);
void work_drop_contents(struct work *work);

static inline void work_clear(struct work *work)
{
    if (work->operands.items || work->launch)
        work_drop_contents(work);
}

#endif
