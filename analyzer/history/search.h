/* The state that all parts of the history share, and the question that they answer. */
#ifndef CLRACE_HISTORY_SEARCH_H
#define CLRACE_HISTORY_SEARCH_H

#include "history/touch.h"

enum {
    /* Per space, timeline and mode. Completed accesses can give only warnings. */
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

enum history_extent {
    HISTORY_RANGE,  /* the accesses whose hull meets the range */
    HISTORY_BYTES,  /* may leave out those that have no byte in common with the touch */
    HISTORY_OBJECTS /* also any access through an object that meets the range */
};

struct history_search {
    const struct touch *touch; /* finds what its mode conflicts with, except its own command */
    uint64_t first, end;
    struct viewpoint viewpoint;
    /* Gets each access in the range that the viewpoint does not follow. True for a conflict. */
    bool (*visit)(void *context, const struct touch *earlier);
    void *context;
    enum history_extent extent;
};

static inline bool history_has_no_room_for(const struct history *history, uint64_t position,
                                           uint64_t now)
{
    return history->kept_ns && history->bytes > history->crowded_bytes &&
           position + history->kept_ns < now;
}

#endif
