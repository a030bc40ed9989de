/* What a thread, or a running callback, knows through host synchronisation.
 *
 * Knowledge is a vector with a slot per living actor. A slot is handed on when its actor has ended,
 * and the heir is made to know all that its predecessor did. So the later point of a slot always
 * implies the earlier one, and reuse can add order but never lose any. */
#ifndef CLRACE_SYNC_THREAD_CLOCK_H
#define CLRACE_SYNC_THREAD_CLOCK_H

#include "sync/news.h"

enum { THREAD_CLOCK_MEMOS = 32 };

/* Its last exchange with a cell (see sync.h), which need not be repeated while nothing changes. */
struct memo {
    const struct cell *cell;
    uint64_t cell_version, clock_version;
};

struct thread_clock {
    uint64_t version; /* grows with all that a release would pass on; 0 while that is nothing */
    /* Everybody's calls up to this time may lie before it through OpenCL's own edges. See
     * objects/horizon.h. */
    uint64_t horizon_ns;
    struct point own, predecessor;
    uint64_t first_ns; /* its first stamp; 0 during its first call */
    uint32_t slot;
    uint32_t width; /* the vectors are zero from here on */
    bool is_callback;
    bool has_news;              /* that the trace lacks */
    bool has_slept;             /* for some of them */
    bool owes_news;             /* they must be on file before `own` moves on */
    struct thread_clock *inner; /* for the callbacks that interrupt its holder */
    struct memo memos[THREAD_CLOCK_MEMOS];
    struct point known[THREAD_CLOCK_SLOTS];
    struct point lineage[THREAD_CLOCK_SLOTS]; /* known through creating and joining alone */
    struct written written[THREAD_CLOCK_SLOTS];
};

/* NULL when memory has run out. */
struct thread_clock *thread_clock_new(void);
/* Also frees the inner clocks. */
void thread_clock_free(struct thread_clock *clock);
void thread_clock_begin_callback(struct thread_clock *clock);

void thread_clock_take_slot(struct thread_clock *clock);
/* Of the clock and its inner clocks. */
void thread_clock_give_slots(struct thread_clock *clock);
/* Moves the clock's own point to the current actor's stamp. */
void thread_clock_advance(struct thread_clock *clock, uint64_t ns);
/* Writes the TRACE_SYNC notes that are due. */
void thread_clock_write_news(struct thread_clock *clock);

/* Whether any point of `to` was raised. */
bool points_merge(struct point *to, const struct point *from, uint32_t count);
void thread_clock_learn(struct thread_clock *clock, const struct point *points, uint32_t count);
void thread_clock_learn_lineage(struct thread_clock *clock, const struct point *points,
                                uint32_t count);
void thread_clock_raise_horizon(struct thread_clock *clock, uint64_t ns);
/* The edge from a thread to the one that it creates, or to the one that joins it. */
void thread_clock_descend(struct thread_clock *clock, const struct thread_clock *ancestor);

/* For the child of a fork: `clock`, which may be NULL, is the only one left and knows nothing. */
void thread_clock_after_fork(struct thread_clock *clock);

/* Whether a call that the holder of `slot` entered at `ns` may lie before the clock. */
static inline bool thread_clock_may_follow(const struct thread_clock *clock, uint32_t slot,
                                           uint64_t ns)
{
    return slot == clock->slot || ns <= clock->known[slot].ns || ns <= clock->horizon_ns;
}

#endif
