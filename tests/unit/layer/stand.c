#include "stand.h"

#include "recorder.h"

#include "live/finding.h"
#include "live/live.h"
#include "objects/order.h"
#include "record/thread.h"
#include "sync/sync.h"

static struct stand_results *results;
static struct thread_clock *clocks[STAND_ACTORS];
static struct dependant dependants[STAND_MOST_CALLS];
static const struct trace_record *current;

uint64_t stopwatch_now_roughly(void)
{
    return current->return_ns;
}

void findings_add(struct findings *findings, const struct finding *finding)
{
    (void)findings;
    results->is_unordered[finding->first.stack][finding->second.stack] = true;
}

void findings_unlock_and_print(struct live_kernel *kernel, const struct findings *findings)
{
    (void)findings;
    spin_unlock(&kernel->lock);
}

static void note_completion(struct dependant *dependant)
{
    results->completed_by[dependant - dependants] = current->stack;
}

static const struct dependant_class noting_class = {.complete = note_completion};

void stand_begin(struct stand_results *place)
{
    results = place;
    live_can_judge_order = true;
    for (size_t actor = 1; actor < STAND_ACTORS; actor++)
        thread_clock_free(clocks[actor]);
    thread_clock_after_fork(NULL);
    sync_after_fork();
    order_after_fork();
    for (size_t actor = 1; actor < STAND_ACTORS; actor++)
        thread_clock_take_slot(clocks[actor] = thread_clock_new());
}

static struct thread_clock *switch_to(uint32_t actor)
{
    this_thread.actor = actor;
    return self.clock = clocks[actor];
}

static void set_argument(const struct trace_record *record, const struct thread_clock *clock)
{
    struct live_kernel *kernel = kernels_find(record->set_arg.kernel);
    struct use use = {record->entry_ns, "", record->stack, record->actor, clock->slot, 0};
    live_begin_use(kernel, record->actor, USER_CHANGING, use, clock);
    live_end_use(kernel, record->actor);
}

void stand_call(const struct trace_record *record)
{
    current = record;
    struct thread_clock *clock = switch_to(record->actor);
    if (record->kind == TRACE_CALLBACK) {
        order_before_callback(&record->callback, clock);
        return;
    }
    struct order_call call;
    order_before_call(&call, record, clock);
    if (record->kind == TRACE_SET_ARG)
        set_argument(record, clock);
    if (record->kind == TRACE_CREATE && record->create.object.type == TRACE_OBJECT_KERNEL)
        kernels_create(&record->create);
    if (record->kind == TRACE_ENQUEUE && record->enqueue.region_count) {
        dependants[record->stack].class = &noting_class;
        order_depend(&call, &dependants[record->stack]);
    }
    order_after_call(&call, record, clock);
    thread_clock_advance(clock, record->return_ns);
}

void stand_lock_and_unlock(uint32_t actor, const void *lock)
{
    switch_to(actor);
    sync_acquire(lock);
    sync_release(lock);
}
