/* Command buffers. A replay runs the recorded commands on private queues, between the start and
 * the end of the command that enqueues it. */
#ifndef CLRACE_MODEL_CALLS_COMMAND_BUFFER_H
#define CLRACE_MODEL_CALLS_COMMAND_BUFFER_H

#include "model/commands/event.h"

enum { COMMAND_BUFFER_MAX_COMMANDS = 1 << 16 };

struct command_buffer;

struct batch_change {
    const struct object *batch; /* NULL before the first */
    struct site site;
    uint64_t return_ns;
    struct stamp stamp;
};

void command_buffer_create(struct model *model, const struct trace_create *record);
/* The first queue that it was made for, or NULL. */
struct queue *command_buffer_queue(const struct command_buffer *batch);
/* Takes over the work of the current call. */
void command_buffer_record(struct model *model, struct command_buffer *batch, struct queue *queue,
                           struct work *work);
/* A finalise or an update. After an update, launches have values that the trace does not hold. */
void command_buffer_change(struct model *model, const struct trace_change_command_buffer *record);
/* Puts the recorded commands between the start of the unsealed `event` and its end. */
void command_buffer_replay(struct model *model, struct command_buffer *batch, struct event *event);

#endif
