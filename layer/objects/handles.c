#include "objects/handles.h"

#include "base/arena.h"
#include "base/hash.h"

enum { QUEUE_BITS = 12, EVENT_BITS = 15, WINDOW = 8 };

struct event {
    _Atomic uint64_t handle;
    struct queue *_Atomic queue;
    _Atomic uint64_t up_to, own;
};

BUSY _Atomic uint64_t handles_epoch;

static WHOLE_PAGES struct queue queues[1 << QUEUE_BITS];
static WHOLE_PAGES struct event events[1 << EVENT_BITS];

#define LOAD(place) atomic_load_explicit(&(place), memory_order_relaxed)
#define STORE(place, value) atomic_store_explicit(&(place), value, memory_order_relaxed)

/* Whether the entry is this handle's, or was free and now is. */
static inline bool claim(_Atomic uint64_t *entry, uint64_t handle)
{
    uint64_t found = LOAD(*entry);
    return found == handle ||
           (!found && (atomic_compare_exchange_strong(entry, &found, handle) || found == handle));
}

struct queue *handles_queue(uint64_t handle)
{
    size_t home = spread(handle, QUEUE_BITS);
    for (size_t step = 0; step < WINDOW; step++)
        if (claim(&queues[home ^ step].handle, handle))
            return &queues[home ^ step];
    return &queues[home];
}

void handles_set_event(uint64_t handle, struct milestone milestone)
{
    size_t home = spread(handle, EVENT_BITS), step = 0;
    while (step < WINDOW && !claim(&events[home ^ step].handle, handle))
        step++;
    struct event *event = &events[home ^ (step % WINDOW)];
    STORE(event->handle, handle);
    STORE(event->queue, milestone.queue);
    STORE(event->up_to, milestone.up_to);
    STORE(event->own, milestone.own);
}

struct milestone handles_event(uint64_t handle)
{
    size_t home = spread(handle, EVENT_BITS);
    for (size_t step = 0; step < WINDOW; step++) {
        const struct event *event = &events[home ^ step];
        if (LOAD(event->handle) == handle)
            return (struct milestone){LOAD(event->queue), LOAD(event->up_to), LOAD(event->own)};
    }
    return (struct milestone){0};
}

void handles_after_fork(void)
{
    wipe(queues, sizeof queues);
    wipe(events, sizeof events);
}
