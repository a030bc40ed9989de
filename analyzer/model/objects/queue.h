/* Command queues. What they do to their commands is in commands/lane.h. */
#ifndef CLRACE_MODEL_OBJECTS_QUEUE_H
#define CLRACE_MODEL_OBJECTS_QUEUE_H

#include "model/objects/device.h"
#include "model/state/object.h"

struct queue {
    struct object object;
    const struct device *device; /* NULL if unknown */
    uint64_t context;
    bool is_out_of_order;
    bool is_synchronous; /* each enqueue runs its command on the calling thread */
    struct queue *host;  /* for a command buffer's private queue, the real one that runs it */
    struct event *gate;  /* what each new command follows: the last command, or the last barrier */
    struct stamp place;
    ARRAY(struct lane) lanes;
    size_t last_lane;
    uint64_t latest_return_ns; /* of all its enqueues */
    uint32_t flusher; /* the thread that has flushed it, 0 for none, or UINT32_MAX for several */
    ARRAY(struct demand) demands;
    void *drawing; /* belongs to graph.c; released with free */
};

/* The queue that the program knows. */
static inline struct queue *queue_visible(struct queue *queue)
{
    return queue->host ? queue->host : queue;
}

#endif
