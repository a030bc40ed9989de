/* Keeps loops that poll or flush from growing the trace. Of the equal calls that one thread, or one
 * run of a callback, makes on one handle with one result, the first two are recorded; the count
 * starts again whenever the handle is invalidated. */
#ifndef CLRACE_CALLS_REPEATS_H
#define CLRACE_CALLS_REPEATS_H

#include <stdbool.h>
#include <stdint.h>

struct repeat {
    uint64_t handle;
    uint32_t question; /* the parameter that is queried, or 0 for a flush */
    uint32_t callback_run;
    uint32_t generation;
    uint32_t count; /* 0 in an unused slot */
    int64_t result;
};

/* Before the driver is called: what is known of this call. */
struct repeat repeats_look_up(uint64_t handle, uint32_t question);

/* Whether the call has been recorded often enough, if its result stays the same. */
static inline bool repeats_is_spent(const struct repeat *repeat)
{
    return repeat->count >= 2;
}

/* After the driver: counts the call, and says whether it is to be recorded. */
bool repeats_count(struct repeat *repeat, int64_t result);

/* From any thread: the object was created or released, or the queue has a new command. */
void repeats_invalidate(uint64_t handle);
void repeats_invalidate_all_queues(void);

#endif
