#include "objects/horizon.h"

#include "record/stopwatch.h"

enum { SLOT_BITS = 10, STOPWATCH_SLACK_NS = 1000 };
_Static_assert(THREAD_CLOCK_SLOTS <= 1 << SLOT_BITS, "a slot must fit beside a time");

/* A queue's `latest_enqueue` is the time and slot of a call that all of its commands, and all that
 * they wait for, precede. It is this once they may wait for anything. */
static const uint64_t entangled = UINT64_MAX;

static bool follows(const struct thread_clock *waiter, uint64_t latest)
{
    return latest != entangled &&
           thread_clock_may_follow(waiter, latest % (1 << SLOT_BITS), latest >> SLOT_BITS);
}

static bool follows_queue(const struct thread_clock *waiter, const struct queue *queue)
{
    return queue && follows(waiter, queue->latest_enqueue);
}

void horizon_before_bare_enqueue(const struct thread_clock *waiter, struct queue *queue,
                                 uint64_t entry_ns)
{
    uint64_t before = queue->latest_enqueue, own = entry_ns << SLOT_BITS | waiter->slot;
    while (before != entangled &&
           !atomic_compare_exchange_weak(&queue->latest_enqueue, &before,
                                         follows(waiter, before) ? own : entangled))
        ;
}

void horizon_before_enqueue(const struct thread_clock *waiter, struct queue *queue,
                            const struct trace_record *record)
{
    const struct trace_enqueue *enqueue = &record->enqueue;
    bool is_plain = enqueue->command != TRACE_NATIVE_KERNEL && enqueue->command != TRACE_FREE &&
                    enqueue->command != TRACE_WAIT_SEMAPHORES;
    for (size_t i = 0; is_plain && i < enqueue->waits.count; i++)
        is_plain = follows_queue(waiter, handles_event(enqueue->waits.items[i]).queue);
    if (is_plain)
        horizon_before_bare_enqueue(waiter, queue, record->entry_ns);
    else
        queue->latest_enqueue = entangled;
}

void horizon_after_wait(struct thread_clock *waiter, const struct queue *queue)
{
    if (!follows_queue(waiter, queue))
        thread_clock_raise_horizon(waiter, stopwatch_now_roughly() + STOPWATCH_SLACK_NS);
}
