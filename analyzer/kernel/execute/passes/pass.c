#include "kernel/execute/passes/pass.h"

#include "kernel/execute/memory/quick.h"
#include "kernel/execute/memory/shadows.h"
#include "kernel/execute/passes/schedule.h"
#include "kernel/execute/state/geometry.h"
#include "kernel/execute/state/hazards.h"
#include "kernel/execute/state/stop.h"
#include "kernel/execute/state/views.h"

enum {
    QUANTUM = 4095,
    WAITING_QUANTUM = 1023,
    DEFAULT_TURNS = 1 << 30,
    MAX_LOCAL_MEMORY = 256 << 20
};

static bool fits(struct run *run)
{
    uint64_t local = 0;
    ARRAY_FOREACH (bank, &run->local_banks)
        local += bank->size <= MAX_LOCAL_MEMORY ? bank->size : MAX_LOCAL_MEMORY + 1;
    if (local > MAX_LOCAL_MEMORY)
        return stop_explained(run, STOP_UNCHECKED, stop_other_means,
                              "the launch has over %d MiB of local memory", MAX_LOCAL_MEMORY >> 20);
    if (run->program->is_careful && run->group_count * run->group_capacity > UINT32_MAX)
        return stop_explained(run, STOP_UNCHECKED, "check a smaller launch",
                              "the launch has over 2^32 work-items");
    return true;
}

/* A worker's cells take memory only where it goes, but it may go everywhere. */
static uint32_t affordable_threads(const struct run *run, uint32_t threads)
{
    uint64_t cells = 1;
    ARRAY_FOREACH (bank, &run->global_banks)
        cells += bank->may_be_written ? (bank->size >> bank->shift) * sizeof(struct quick_cell) : 0;
    uint64_t most = run->launch->limits.memory / 2 / cells;
    if (run->program->is_careful || run->is_order_seen || !most)
        return 1;
    return most < threads ? (uint32_t)most : threads;
}

void pass_run(struct run *run, struct pass_plan plan, const struct execute_launch *launch,
              uint8_t *storages, struct execute_result *result)
{
    uint64_t steps = launch->limits.steps ? launch->limits.steps : UINT64_MAX;
    *run = (struct run){.program = plan.program,
                        .launch = launch,
                        .quantum = plan.program->may_wait ? WAITING_QUANTUM : QUANTUM,
                        .step_limit = steps,
                        .turn_limit = launch->limits.turns ? launch->limits.turns : DEFAULT_TURNS};
    if (geometry_plan(run) && views_bind(run, storages, plan.is_bytewise) && fits(run)) {
        shadows_make_global(run);
        run->patience = plan.patience;
        run->start_seconds = run_seconds();
        schedule_run(run, affordable_threads(run, plan.threads));
    }
    *result = (struct execute_result){.unchecked = run->unchecked,
                                      .remedy = run->remedy,
                                      .is_over_limit = run->stop == STOP_OVER_LIMIT,
                                      .long_loop = run_place_of(run->long_loop),
                                      .steps = run->steps};
    hazards_collect(run, result);
    if (!run->stop)
        shadows_collect(run, result);
}

void pass_free(struct run *run)
{
    arena_free(&run->arena);
    ARRAY_FREE(&run->views);
    ARRAY_FREE(&run->shared_views);
    ARRAY_FREE(&run->global_banks);
    ARRAY_FREE(&run->local_banks);
}
