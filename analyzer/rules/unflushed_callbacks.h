/* Part of missing-flush: the host sleeps for the callback of a command that nobody has flushed. */
#ifndef CLRACE_RULES_UNFLUSHED_CALLBACKS_H
#define CLRACE_RULES_UNFLUSHED_CALLBACKS_H

#include "rules/rules.h"

/* The callbacks that ran although their queue is still not flushed. */
typedef ARRAY(struct early_callback) early_callbacks;

/* Takes a record that is no OpenCL call. */
void unflushed_callbacks_take_note(struct rules *rules, early_callbacks *list);
void unflushed_callbacks_take_flush(struct rules *rules, early_callbacks *list,
                                    const struct queue *queue);
void unflushed_callbacks_forget(early_callbacks *list, const struct queue *queue);
/* `stalled` is a callback that never ran and whose command was not flushed, or NULL. */
void unflushed_callbacks_end(struct rules *rules, early_callbacks *list,
                             const struct callback *stalled);

#endif
