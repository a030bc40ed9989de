/* Binary semaphores: the n-th wait follows the n-th signal, whichever was enqueued first. */
#ifndef CLRACE_MODEL_COMMANDS_SEMAPHORE_H
#define CLRACE_MODEL_COMMANDS_SEMAPHORE_H

#include "model/commands/event.h"

extern const struct object_class semaphore_class;

void semaphores_wait(struct model *model, struct trace_words semaphores, struct event *wait);
void semaphores_signal(struct model *model, struct trace_words semaphores, struct event *signal);
/* It is exported, or takes its payload from outside. */
void semaphore_share(struct model *model, uint64_t address);

#endif
