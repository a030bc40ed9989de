/* The accesses that a later command may still conflict with, per space and queue timeline.
 *
 * An access waits in a list, with its kernel unread, until some command is not ordered after it.
 * Only then does it get its exact bytes and a place in an interval tree. */
#ifndef CLRACE_HISTORY_HISTORY_H
#define CLRACE_HISTORY_HISTORY_H

#include "history/touch.h"

enum {
    /* Completed accesses can give only warnings. This many are kept per space, timeline and mode.
     */
    HISTORY_KEPT_COMPLETED = 256,
    /* Past this the oldest accesses are forgotten, and a search that needed them says so. */
    HISTORY_MAX_BYTES = 112 << 20,
    HISTORY_MAX_CONFLICTS = 64, /* per search of one timeline */
    HISTORY_MAX_VISITS = 1 << 14
};

struct history {
    struct space *spaces, *host;
    size_t bytes, next_sweep;
    /* Once it has been full: how far back that sweep could keep, and when room is short again. */
    uint64_t kept_ns;
    size_t crowded_bytes;
    uint64_t incomplete_searches;
    touch_array scratch;
};

struct history_search {
    const struct touch *touch; /* finds what its mode conflicts with, except its own command */
    uint64_t first, end;
    struct viewpoint viewpoint;
    /* Gets each access in the range that the viewpoint does not follow. True for a conflict. */
    bool (*visit)(void *context, const struct touch *earlier);
    void *context;
};

/* Whether a search could find anything, which is cheap to know. */
bool history_may_conflict(struct history *history, const struct event *event,
                          const struct operand *operand);
/* Whether commands of another device than this command's have used the space. */
bool history_has_other_device(struct history *history, const struct memory *memory,
                              const struct command *command);
void history_search(struct history *history, const struct history_search *search);
void history_add_operand(struct history *history, const struct event *event,
                         const struct operand *operand);
void history_add_touch(struct history *history, const struct event *event,
                       const struct touch *touch);
/* The model's objects share the budget. */
void history_trim(struct history *history, const struct model *model);
void history_free(struct history *history);

static inline bool history_has_no_room_for(const struct history *history, uint64_t position,
                                           uint64_t now)
{
    return history->kept_ns && history->bytes > history->crowded_bytes &&
           position + history->kept_ns < now;
}

/* The device of a command, or 0 if it is unknown. */
static inline uint64_t device_of(const struct command *command)
{
    return command->queue->device ? command->queue->device->address : 0;
}

#endif
