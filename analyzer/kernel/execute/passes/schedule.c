#include "kernel/execute/passes/schedule.h"

#include "kernel/execute/builtins/copies.h"
#include "kernel/execute/builtins/meetings.h"
#include "kernel/execute/memory/quick.h"
#include "kernel/execute/memory/shadows.h"
#include "kernel/execute/memory/sync.h"
#include "kernel/execute/state/geometry.h"
#include "kernel/execute/state/items.h"
#include "kernel/execute/state/stop.h"

#include <pthread.h>

enum {
    PATIENT_ROUNDS = 8,
    MAX_RESIDENT_ITEMS = 1 << 17,
    STEPS_WORTH_A_THREAD = 1 << 17,
    STEPS_PER_COUNT = 1 << 12,
    SHARES_PER_THREAD = 16
};

/* A worker, and the groups that it has begun and not ended. */
struct schedule {
    struct run_worker worker;
    struct arena arena;
    ARRAY(struct run_group *) groups;
    struct run_group *idle, *first_waiting, *last_waiting;
    uint64_t next, end, share; /* of groups */
    pthread_t thread;
};

static struct run_group *new_group(struct schedule *schedule)
{
    const struct run *run = schedule->worker.run;
    struct run_group *group = arena_keep(&schedule->arena, alloc_copy(&run->shape, sizeof *group));
    group->items =
        arena_keep(&schedule->arena, alloc_zeroed(run->group_capacity, sizeof *group->items));
    if (run->program->sees_sub_groups)
        group->sub_group_times = arena_keep(
            &schedule->arena, alloc_zeroed(run->group_capacity, sizeof *group->sub_group_times));
    shadows_make_local(run, group, &schedule->arena);
    if (!run->program->is_careful)
        quick_open(&schedule->worker, group, &schedule->arena);
    ARRAY_PUSH(&schedule->groups, group);
    return group;
}

static struct run_group *begin_group(struct schedule *schedule)
{
    struct run_worker *worker = &schedule->worker;
    struct run *run = worker->run;
    if (schedule->next == schedule->end) {
        schedule->next = atomic_fetch_add(&run->next_group, schedule->share);
        schedule->end = schedule->next + schedule->share;
    }
    if (schedule->next >= run->group_count)
        return NULL;
    struct run_group *group = schedule->idle ? schedule->idle : new_group(schedule);
    schedule->idle = schedule->idle ? group->next : NULL;
    geometry_place_group(run, schedule->next++, group);
    group->started = group->ended = 0;
    group->round = (struct run_round){0};
    group->history = (struct run_group_history){0};
    if (!run->program->is_careful) {
        quick_begin_group(worker, group);
        return group;
    }
    uint32_t now = sync_advance(worker);
    group->times = (struct run_barrier_times){{now, now}, now};
    shadows_clear_local(run, group);
    if (!schedule->first_waiting)
        worker->origins.count = 0;
    return group;
}

/* False if it seems to wait for another group. */
static bool run_group(struct run_worker *worker, struct run_group *group)
{
    struct run *run = worker->run;
    for (unsigned waits = 0; waits < PATIENT_ROUNDS;) {
        uint64_t idle_before = worker->idle_turns;
        items_run_round(worker, group);
        if (worker->steps > STEPS_PER_COUNT)
            items_count_steps(worker, group);
        if (run->stop || group->ended == group->item_count)
            return true;
        waits = worker->idle_turns < idle_before ? 0 : waits + (worker->idle_turns > idle_before);
        meetings_settle(worker, group);
    }
    return false;
}

static struct run_group *take_waiting(struct schedule *schedule)
{
    struct run_group *group = schedule->first_waiting;
    if (group)
        schedule->first_waiting = group->next;
    return group;
}

/* Gives the group to run next. */
static struct run_group *set_aside(struct schedule *schedule, struct run_group *group)
{
    struct run_worker *worker = &schedule->worker;
    if (worker->windows) {
        stop_run(worker->run, STOP_SUSPECT);
        return NULL;
    }
    group->next = NULL;
    *(schedule->first_waiting ? &schedule->last_waiting->next : &schedule->first_waiting) = group;
    schedule->last_waiting = group;
    bool has_room = worker->all_items.count - worker->idle_items.count < MAX_RESIDENT_ITEMS;
    struct run_group *fresh = has_room ? begin_group(schedule) : NULL;
    return fresh ? fresh : take_waiting(schedule);
}

/* Until the groups run out, or the run has taken `steps`. */
static void work(struct schedule *schedule, uint64_t steps)
{
    struct run_worker *worker = &schedule->worker;
    struct run *run = worker->run;
    for (struct run_group *group = begin_group(schedule); group;) {
        if (!run_group(worker, group)) {
            group = set_aside(schedule, group);
            continue;
        }
        if (run->stop)
            return;
        copies_end_group(run, group);
        group->next = schedule->idle;
        schedule->idle = group;
        group = take_waiting(schedule);
        if (!group && run->steps < steps)
            group = begin_group(schedule);
    }
    items_count_steps(worker, NULL);
}

static void *help(void *schedule)
{
    work(schedule, UINT64_MAX);
    return NULL;
}

static void free_schedule(struct schedule *schedule)
{
    struct run_worker *worker = &schedule->worker;
    ARRAY_FOREACH (item, &worker->all_items)
        free((*item)->allocation);
    ARRAY_FOREACH (group, &schedule->groups)
        ARRAY_FREE(&(*group)->copies);
    ARRAY_FREE(&worker->all_items);
    ARRAY_FREE(&worker->idle_items);
    ARRAY_FREE(&worker->origins);
    ARRAY_FREE(&schedule->groups);
    sync_free(worker->sync);
    arena_free(&schedule->arena);
}

/* Threads pay only once the launch has proved long. Neighbouring groups touch neighbouring memory,
 * so each thread takes many in a row. */
static void work_together(struct schedule *own, uint32_t threads)
{
    struct run *run = own->worker.run;
    uint64_t left = run->group_count - run->next_group;
    size_t helper_count = (threads < left ? threads : left) - 1, started = 0;
    struct schedule *helpers = alloc_zeroed(helper_count, sizeof *helpers);
    own->share = left / threads / SHARES_PER_THREAD + 1;
    run->is_parallel = helper_count;
    run->patience = 0;
    for (; started < helper_count; started++) {
        helpers[started] = (struct schedule){.worker.run = run, .share = own->share};
        if (pthread_create(&helpers[started].thread, NULL, help, &helpers[started]) != 0)
            break;
    }
    help(own);
    for (size_t i = 0; i < started; i++) {
        pthread_join(helpers[i].thread, NULL);
        free_schedule(&helpers[i]);
    }
    free(helpers);
}

void schedule_run(struct run *run, uint32_t threads)
{
    struct schedule own = {.worker.run = run, .share = 1};
    work(&own, threads > 1 ? STEPS_WORTH_A_THREAD : UINT64_MAX);
    if (!run->stop && run->next_group < run->group_count)
        work_together(&own, threads);
    free_schedule(&own);
}
