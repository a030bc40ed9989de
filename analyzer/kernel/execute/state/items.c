#include "kernel/execute/state/items.h"

#include "kernel/execute/state/hazards.h"
#include "kernel/execute/state/stop.h"

#include <inttypes.h>

enum {
    HOOK_STACK = 64 << 10,
    CACHE_LINE = 64,
    STAGGER = 13 * CACHE_LINE, /* keeps the tops of stacks out of each other's cache sets */
    YIELDING_TICKS = 64,
    SAMPLE_OF_PATIENCE = 8
};

static void work(void *argument);

static struct run_item *new_item(struct run_worker *worker)
{
    const struct run *run = worker->run;
    size_t private_size = run->program->private_size;
    size_t stack_size = HOOK_STACK + run->program->stack_size + STAGGER;
    char *stack = alloc_bytes(stack_size + CACHE_LINE + sizeof(struct run_item) +
                              (private_size + RUN_MAX_GRANULE) * (1 + sizeof(run_taint)));
    struct run_item *item =
        (void *)(stack + stack_size + -(uintptr_t)(stack + stack_size) % CACHE_LINE);
    uint8_t *data = (uint8_t *)(item + 1) + -sizeof *item % RUN_MAX_GRANULE;
    *item = (struct run_item){.windows = worker->windows,
                              .worker = worker,
                              .arguments = run->arguments,
                              .private_data = data,
                              .private_taints = (run_taint *)(data + private_size),
                              .allocation = stack};
    fibre_prepare(&item->fibre, stack, stack_size, work, item);
    ARRAY_PUSH(&worker->all_items, item);
    return item;
}

static void reset_private_memory(struct run_item *item, const struct run_program *program)
{
    memset(item->private_taints, 0xff, program->private_size * sizeof(run_taint));
    if (program->is_careful)
        memset(item->private_data, 0, program->private_size);
    for (size_t i = 0; i < program->parameter_count; i++) {
        const struct run_root *root = &program->roots.items[i];
        if (root->kind != ROOT_STRUCTURE)
            continue;
        memcpy(item->private_data + root->private_start, item->arguments + root->argument_start,
               root->size);
        memset(item->private_taints + root->private_start, 0, root->size * sizeof(run_taint));
    }
}

static void begin(struct run_item *item, struct run_group *group, const struct run *run)
{
    item->index = group->started++;
    item->fuel = run->quantum;
    item->turns = 0;
    item->history = (struct run_item_history){0};
    group->items[item->index] = item;
    uint64_t *id = group->next_local_id;
    for (unsigned axis = 0; axis < 3; axis++) {
        item->local_id[axis] = id[axis];
        item->global_id[axis] = group->first_global_id[axis] + id[axis];
    }
    for (unsigned axis = 0; axis < 3 && ++id[axis] == group->size[axis]; axis++)
        id[axis] = 0;
    if (run->program->private_size)
        reset_private_memory(item, run->program);
}

static inline struct fibre *next_fibre(struct run_worker *worker, struct run_group *group)
{
    if (group->started < group->item_count) {
        struct run_item *item = worker->idle_items.count
                                    ? worker->idle_items.items[--worker->idle_items.count]
                                    : new_item(worker);
        item->group = group;
        return &item->fibre;
    }
    while (group->round.cursor < group->item_count) {
        struct run_item *item = group->items[group->round.cursor++];
        if (item && (group->round.is_everyone_ready || item->state == ITEM_READY))
            return &item->fibre;
    }
    return &worker->fibre;
}

static void work(void *argument)
{
    struct run_item *item = argument;
    struct run_worker *worker = item->worker;
    const struct run *run = worker->run;
    for (;;) {
        struct run_group *group = item->group;
        while (group->started < group->item_count) {
            begin(item, group, run);
            run->program->entry(item);
            worker->steps += (uint64_t)(run->quantum - item->fuel) + 1;
            group->items[item->index] = NULL;
            group->ended++;
        }
        worker->idle_turns = 0;
        ARRAY_PUSH(&worker->idle_items, item);
        fibre_switch(&item->fibre, next_fibre(worker, group));
    }
}

void items_run_round(struct run_worker *worker, struct run_group *group)
{
    group->round.cursor = group->started ? 0 : group->item_count;
    struct fibre *first = next_fibre(worker, group);
    if (first != &worker->fibre)
        fibre_switch(&worker->fibre, first);
    group->round.is_everyone_ready = false;
}

void items_count_steps(struct run_worker *worker, const struct run_group *group)
{
    struct run *run = worker->run;
    uint64_t steps = atomic_fetch_add(&run->steps, worker->steps) + worker->steps;
    worker->steps = 0;
    if (steps > run->step_limit) {
        if (group && !run->is_parallel && group->history.turns > run->step_limit / 2)
            run->long_loop = group->history.loop;
        stop_explained(run, STOP_OVER_LIMIT, "run with --level full",
                       "the launch takes over %" PRIu64 " steps", run->step_limit);
    }
    if (run->patience == 0)
        return;
    /* The first groups also pay for fresh pages, and say little about the rest. */
    double spent = run_seconds() - run->start_seconds;
    if (spent > run->patience / SAMPLE_OF_PATIENCE && run->next_group < run->group_count + 1 &&
        spent * (double)run->group_count > run->patience * (double)run->next_group)
        stop_run(run, STOP_SLOW);
}

void items_report_endless(struct run_item *item, const struct run_site *site)
{
    struct run *run = item->worker->run;
    if (!item->history.is_derailed && !item->group->history.is_derailed)
        hazards_add(run, (struct run_hazard){EXECUTE_ENDLESS_LOOP, EXECUTE_STEP_LIMIT,
                                             .target = hazards_no_target,
                                             .witnesses = {run_witness_of(item, site)}});
    stop_explained(run, STOP_OVER_LIMIT, "end the loop, or check a smaller launch",
                   "a loop has not ended after %" PRIu64 " turns", run->turn_limit);
}

static void yield(struct run_item *item)
{
    item->state = ITEM_READY;
    fibre_switch(&item->fibre, next_fibre(item->worker, item->group));
}

void items_wait(struct run_item *item, const struct run_site *site, uint64_t turns)
{
    struct run *run = item->worker->run;
    item->worker->idle_turns += turns;
    if (item->worker->idle_turns <= run->turn_limit) {
        yield(item);
        return;
    }
    if (run->next_group < run->group_count)
        stop_explained(run, STOP_OVER_LIMIT, "check a smaller launch",
                       "its groups wait for more groups than clrace runs at once");
    else
        items_report_endless(item, site);
    stop_item(item, STOP_OVER_LIMIT);
}

void items_tick(struct run_item *item, const struct run_site *site)
{
    struct run *run = item->worker->run;
    uint64_t turns = (uint64_t)(run->quantum - item->fuel);
    item->fuel = run->quantum;
    item->turns += turns;
    item->worker->steps += turns;
    item->group->history.turns += turns;
    item->group->history.loop = site;
    if (item->turns > run->turn_limit)
        items_report_endless(item, site);
    items_count_steps(item->worker, item->group);
    if (run->stop)
        stop_item(item, run->stop);
    /* Even a loop on plain memory may wait for another item, but one that goes on is left alone,
     * so that an endless one reaches the limit without all the others. */
    if (run->program->may_wait)
        items_wait(item, site, turns);
    else if (item->turns <= YIELDING_TICKS * turns)
        yield(item);
}

static inline bool differs(const struct run_item *item, const struct run_item *first)
{
    if (item->meeting != first->meeting)
        return true;
    for (unsigned left = item->meeting->uniform_operands; left; left &= left - 1)
        if (item->operands[__builtin_ctz(left)] != first->operands[__builtin_ctz(left)])
            return true;
    return false;
}

void items_meet(struct run_item *item, const struct run_site *site)
{
    struct run_round *round = &item->group->round;
    item->meeting = site;
    if (site->is_sub_group) {
        item->state = ITEM_AT_SUB_GROUP;
        round->at_sub_group++;
    } else {
        item->state = ITEM_AT_GROUP;
        if (round->at_group++)
            round->is_mixed |= differs(item, round->first_at_group);
        else
            round->first_at_group = item;
    }
    fibre_switch(&item->fibre, next_fibre(item->worker, item->group));
}
