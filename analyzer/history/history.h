/* The accesses that a later command may still conflict with, per space and queue timeline.
 *
 * An access waits in a list, with its kernel unread, until some command is not ordered after it.
 * Only then does it get its exact bytes and a place in an interval tree. */
#ifndef CLRACE_HISTORY_HISTORY_H
#define CLRACE_HISTORY_HISTORY_H

#include "history/search.h"

/* Whether a search could find anything, which is cheap to know. */
bool history_may_conflict(struct history *history, const struct event *event,
                          const struct operand *operand);
/* Whether commands of another device or context than this command's have used the space. */
bool history_has_other_owner(struct history *history, const struct memory *memory,
                             const struct command *command);
void history_search(struct history *history, const struct history_search *search);
void history_add_operand(struct history *history, const struct event *event,
                         const struct operand *operand);
void history_add_touch(struct history *history, const struct event *event,
                       const struct touch *touch);
/* The model's objects share the budget. */
void history_trim(struct history *history, const struct model *model);
void history_free(struct history *history);

/* The device of a command, or 0 if it is unknown. */
static inline uint64_t device_of(const struct command *command)
{
    return command->queue->device ? command->queue->device->address : 0;
}

#endif
