/* A command: who enqueued it, and where it lies in the order. */
#ifndef CLRACE_MODEL_COMMANDS_COMMAND_H
#define CLRACE_MODEL_COMMANDS_COMMAND_H

#include "model/commands/work.h"
#include "model/objects/queue.h"
#include "model/order/order.h"

/* Kept small: a race can involve a command from a million commands ago. */
struct command {
    uint32_t references;
    uint32_t recorded_stack; /* where a command buffer took it in, or 0 */
    enum trace_command kind;
    bool has_event; /* something can wait for it alone */
    bool is_blocking;
    bool is_in_order;
    bool is_void;           /* it failed, so its accesses do not count */
    bool has_lost_view : 1; /* a map whose pointer has been given back */
    bool is_in_place : 1;   /* a transfer between an object and its own host bytes */
    bool may_release_to_host : 1;
    bool may_await_atomic : 1; /* it is, or follows, a launch that may */
    bool has_raced_data : 1;   /* a command that it is not ordered with writes bytes that it uses */
    uint64_t capture;          /* of its data, or of its command buffer's; 0 for none */
    struct site site;
    struct queue *queue;
    struct stamp place; /* on its queue's timeline; knowing that is knowing all before it */
    struct stamp chain; /* on an out-of-order queue, once something waits for it alone */
    struct launch *launch;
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

static inline bool command_is_flushed(const struct command *command)
{
    return command->place.at <= command->place.timeline->flushed;
}

void command_drop(struct command *command);
bool command_is_known(const struct command *command, struct viewpoint viewpoint);
/* Whether some thread has seen it complete; and complete or fail. */
bool command_has_completed(const struct command *command);
bool command_has_ended(const struct command *command);

#endif
