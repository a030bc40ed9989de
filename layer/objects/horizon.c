#include "objects/horizon.h"

#include "base/arena.h"
#include "base/hash.h"
#include "record/clock.h"

enum { QUEUE_BITS = 12, EVENT_BITS = 14, SLOT_BITS = 10, CLOCK_SLACK_NS = 1000 };
_Static_assert(THREAD_CLOCK_SLOTS <= 1 << SLOT_BITS, "a slot must fit beside a time");

/* Its commands may wait for anything. */
static const uint64_t entangled = UINT64_MAX;

/* The time and slot of an enqueue that all of the queue's commands, and all that they wait for,
 * precede. Queues that share an entry count as one. */
static WHOLE_PAGES struct {
    _Alignas(64) _Atomic uint64_t latest;
} queues[1 << QUEUE_BITS];

/* The handle of a recent event, beside the index of its queue. */
static WHOLE_PAGES _Atomic uint64_t events[1 << EVENT_BITS];

static const size_t no_queue = SIZE_MAX;

static size_t queue_of(uint64_t event)
{
    uint64_t entry = atomic_load_explicit(&events[spread(event, EVENT_BITS)], memory_order_relaxed);
    return entry >> QUEUE_BITS == event ? entry % (1 << QUEUE_BITS) : no_queue;
}

static bool follows(const struct thread_clock *clock, uint64_t latest)
{
    return latest != entangled &&
           thread_clock_may_follow(clock, latest % (1 << SLOT_BITS), latest >> SLOT_BITS);
}

static bool follows_queue(const struct thread_clock *clock, size_t queue)
{
    return queue != no_queue && follows(clock, queues[queue].latest);
}

static bool follows_events(const struct thread_clock *clock, struct trace_words waits)
{
    for (size_t i = 0; i < waits.count; i++)
        if (!follows_queue(clock, queue_of(waits.items[i])))
            return false;
    return true;
}

void horizon_before_enqueue(const struct thread_clock *clock, const struct trace_record *record)
{
    const struct trace_enqueue *enqueue = &record->enqueue;
    if (enqueue->command_buffer)
        return;
    bool is_plain = enqueue->command != TRACE_NATIVE_KERNEL && enqueue->command != TRACE_FREE &&
                    enqueue->command != TRACE_WAIT_SEMAPHORES &&
                    follows_events(clock, enqueue->waits);
    _Atomic uint64_t *latest = &queues[spread(enqueue->queue, QUEUE_BITS)].latest;
    uint64_t before = *latest, own = record->entry_ns << SLOT_BITS | clock->slot;
    while (before != entangled &&
           !atomic_compare_exchange_weak(latest, &before,
                                         is_plain && follows(clock, before) ? own : entangled))
        ;
}

static void keep_event(uint64_t event, uint64_t queue)
{
    atomic_store_explicit(&events[spread(event, EVENT_BITS)],
                          queue ? event << QUEUE_BITS | spread(queue, QUEUE_BITS) : 0,
                          memory_order_relaxed);
}

static bool waited_for_news(const struct thread_clock *clock, const struct trace_record *record)
{
    switch (record->kind) {
    case TRACE_ENQUEUE:
        return record->enqueue.blocking &&
               !follows_queue(clock, spread(record->enqueue.queue, QUEUE_BITS));
    case TRACE_FINISH:
        return !follows_queue(clock, spread(record->queue, QUEUE_BITS));
    case TRACE_WAIT:
        return !follows_events(clock, record->events);
    case TRACE_POLL:
        return record->event_status.status <= 0 &&
               !follows_queue(clock, queue_of(record->event_status.event));
    case TRACE_RELEASE:
        return record->reference.blocking;
    default:
        return false;
    }
}

void horizon_after_call(struct thread_clock *clock, const struct trace_record *record)
{
    if (record->kind == TRACE_ENQUEUE && record->enqueue.event && !record->enqueue.command_buffer)
        keep_event(record->enqueue.event, record->enqueue.queue);
    if (record->kind == TRACE_CREATE && record->create.object.type == TRACE_OBJECT_EVENT)
        keep_event(record->create.object.address, 0);
    if (waited_for_news(clock, record))
        horizon_reach_present(clock);
}

void horizon_reach_present(struct thread_clock *clock)
{
    thread_clock_raise_horizon(clock, clock_now_roughly() + CLOCK_SLACK_NS);
}

void horizon_after_fork(void)
{
    wipe(queues, sizeof queues);
    wipe((void *)events, sizeof events);
}
