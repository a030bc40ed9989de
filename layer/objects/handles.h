/* Queues and events by handle. These tables need no lock, and never grow. */
#ifndef CLRACE_OBJECTS_HANDLES_H
#define CLRACE_OBJECTS_HANDLES_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* What has completed once one command has: the kept command `own`, if any, and its queue's up to a
 * number. See order.h for the numbers. */
struct milestone {
    struct queue *queue;
    uint64_t up_to, own;
};

struct queue {
    _Alignas(64) _Atomic uint64_t handle;
    _Atomic uint64_t latest_enqueue; /* for horizon.c */
    atomic_bool is_out_of_order;
    atomic_bool is_synchronous;       /* every enqueue blocks */
    _Atomic uint64_t last_with_event; /* the last number when it last gave out an event */
    /* These need the order's lock. */
    struct command *oldest, *newest;
    struct milestone barrier;
};

/* When the table is crowded, several queues share an entry and count as one. */
struct queue *handles_queue(uint64_t handle);

/* When the table is crowded, this takes the place of another event. */
void handles_set_event(uint64_t handle, struct milestone milestone);
/* All zero for a user event, and for one that is forgotten. */
struct milestone handles_event(uint64_t handle);

/* Grows after the return of each call that begins or ends the life of a possible kernel argument.
 */
extern _Atomic uint64_t handles_epoch;

void handles_after_fork(void);

#endif
