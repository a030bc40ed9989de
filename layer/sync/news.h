/* Writes what an actor has learnt as TRACE_SYNC notes. After a barrier, or with one lock for all,
 * each of N threads learns of N others; digests keep the trace from growing with N squared. */
#ifndef CLRACE_SYNC_NEWS_H
#define CLRACE_SYNC_NEWS_H

#include <stdbool.h>
#include <stdint.h>

/* Slot 0 stands for none. */
enum { THREAD_CLOCK_SLOTS = 1024 };

/* All that an actor did up to a time. */
struct point {
    uint64_t ns;
    uint32_t actor;
};

/* How much of a slot's points the trace already shows the actor to know. */
struct written {
    uint64_t known_ns, lineage_ns;
};

/* A view of a thread clock, whose vectors have a point per slot. */
struct news {
    const struct point *known, *lineage;
    struct written *written;
    uint32_t width;
    uint32_t self; /* an actor whose past it knows anyway, or 0 */
    bool has_slept;
};

void news_write(const struct news *news);
void news_after_fork(void);

#endif
