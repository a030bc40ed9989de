/* A command: who enqueued it, where it lies in the order, and what it touches. */
#ifndef CLRACE_MODEL_COMMANDS_COMMAND_H
#define CLRACE_MODEL_COMMANDS_COMMAND_H

#include "kernel/kernel.h"
#include "model/order/order.h"
#include "model/state/object.h"

/* Kept small: a race can involve a command from a million commands ago. */
struct command {
    uint32_t references;
    uint32_t recorded_stack; /* where a command buffer took it in, or 0 */
    enum trace_command kind;
    bool has_event; /* something can wait for it alone */
    bool is_in_order;
    bool is_void;       /* it failed, so its accesses do not count */
    bool has_lost_view; /* a map whose pointer has been given back */
    bool is_in_place;   /* a transfer between an object and its own host bytes */
    struct site site;
    struct queue *queue;
    struct stamp place; /* on its queue's timeline; knowing that is knowing all before it */
    struct stamp chain; /* on an out-of-order queue, once something waits for it alone */
    struct launch *launch;
};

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

/* What a command does, apart from when. */
struct work {
    enum trace_command kind;
    struct launch *launch;
    ARRAY(struct operand) operands;
};

static inline struct command *command_share(struct command *command)
{
    command->references++;
    return command;
}

static inline bool command_maps_or_unmaps(const struct command *command)
{
    return command->kind == TRACE_MAP || command->kind == TRACE_UNMAP;
}

void command_drop(struct command *command);
bool command_is_known(const struct command *command, struct viewpoint viewpoint);
/* Whether some thread has seen it complete; and complete or fail. */
bool command_has_completed(const struct command *command);
bool command_has_ended(const struct command *command);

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
