#include "model/commands/semaphore.h"

#include "model/commands/lane.h"

#include <string.h>

/* Only a semaphore that another API shares can get further ahead; the oldest are then dropped. */
enum { MAX_UNPAIRED = 1024 };

struct semaphore {
    struct object object;
    bool is_shared;                 /* with another API, which may take signals and give them */
    ARRAY(struct event *) unpaired; /* oldest first: all signals, or all stand-ins for one */
};

static void close_semaphore(struct objects *objects, struct object *object)
{
    (void)objects;
    struct semaphore *semaphore = (struct semaphore *)object;
    ARRAY_FOREACH (event, &semaphore->unpaired)
        event_drop(*event);
    ARRAY_FREE(&semaphore->unpaired);
}

const struct object_class semaphore_class = {.size = sizeof(struct semaphore),
                                             .close = close_semaphore};

static struct event *take_oldest(struct semaphore *semaphore)
{
    struct event **items = semaphore->unpaired.items, *oldest = items[0];
    memmove(items, items + 1, --semaphore->unpaired.count * sizeof *items);
    return oldest;
}

static struct event *take_partner(struct semaphore *semaphore, bool wants_stand_in)
{
    while (semaphore->unpaired.count > 0) {
        const struct event *oldest = semaphore->unpaired.items[0];
        bool is_stand_in = oldest->kind == EVENT_SIGNAL;
        /* A stand-in that is already resolved was signalled from outside. */
        if (is_stand_in && oldest->is_resolved)
            event_drop(take_oldest(semaphore));
        else
            return is_stand_in == wants_stand_in ? take_oldest(semaphore) : NULL;
    }
    return NULL;
}

static void add_unpaired(struct semaphore *semaphore, struct event *event)
{
    if (semaphore->unpaired.count == MAX_UNPAIRED)
        event_drop(take_oldest(semaphore));
    ARRAY_PUSH(&semaphore->unpaired, event_share(event));
}

void semaphores_wait(struct model *model, struct trace_words semaphores, struct event *wait)
{
    for (size_t i = 0; i < semaphores.count; i++) {
        struct semaphore *semaphore = model_use(model, TRACE_OBJECT_SEMAPHORE, semaphores.items[i]);
        if (!semaphore) {
            order_doubt(&wait->order, model->now, "a command waits for an unknown semaphore");
            continue;
        }
        if (semaphore->is_shared)
            order_doubt(&wait->order, model->now,
                        "a command waits for a semaphore that another API shares");
        struct event *signal = take_partner(semaphore, false);
        if (!signal) {
            signal = event_new(EVENT_SIGNAL);
            add_unpaired(semaphore, signal);
        }
        event_depend(model, wait, signal, LINK_WAIT_LIST);
        if (signal->command && signal->command->queue != wait->command->queue)
            queue_demand(model, signal->command, &wait->order, wait->command->queue->object.number);
        event_drop(signal);
    }
}

void semaphores_signal(struct model *model, struct trace_words semaphores, struct event *signal)
{
    signal->command->has_event = true;
    for (size_t i = 0; i < semaphores.count; i++) {
        struct semaphore *semaphore = model_use(model, TRACE_OBJECT_SEMAPHORE, semaphores.items[i]);
        if (!semaphore)
            continue;
        struct event *stand_in = take_partner(semaphore, true);
        if (!stand_in) {
            add_unpaired(semaphore, signal);
            continue;
        }
        event_depend(model, stand_in, signal, LINK_WAIT_LIST);
        queue_demand(model, signal->command, &stand_in->order, 0);
        event_seal(model, stand_in);
        event_drop(stand_in);
    }
}

void semaphore_share(struct model *model, uint64_t address)
{
    struct semaphore *semaphore = model_use(model, TRACE_OBJECT_SEMAPHORE, address);
    if (semaphore)
        semaphore->is_shared = true;
}
