#include "kernel/checks/entered.h"

enum { MAX_STEPS = 200000, PATIENCE = 16 };

struct entering {
    struct observer observer;
    uint32_t headers[MAX_SPIN_REPORTS];
    unsigned count;
    uint32_t entered;
};

struct slice *entered_slice(const struct ir *ir, const bool *waits)
{
    uint8_t *interests = alloc_zeroed(ir->ops.count, 1);
    for (uint32_t block = 0; block < ir->blocks.count; block++)
        if (waits[block])
            interests[ir->blocks.items[block].branch] = SLICE_WATCHES;
    struct slice *slice = slice_new(ir, interests, false);
    free(interests);
    return slice;
}

/* Not every turn that would show nothing new is run, so it is the way back that counts. */
static void watch_edge(struct observer *observer, uint32_t from, uint32_t to)
{
    struct entering *entering = (struct entering *)observer;
    for (unsigned i = 0; to <= from && i < entering->count; i++)
        entering->entered |= (uint32_t)(entering->headers[i] == to) << i;
}

static bool watch_nothing(struct observer *observer, struct machine *machine,
                          const struct step *step)
{
    (void)observer, (void)machine, (void)step;
    return true;
}

uint32_t entered_check(struct kernel_code *code, const struct slice *slice, const bool *waits,
                       const struct kernel_launch *launch)
{
    struct machine *machine = &code->interpreter->machine;
    struct entering entering = {
        .observer = {.watch = watch_nothing, .patience = PATIENCE, .edge = watch_edge}};
    for (uint32_t block = 0; block < code->ir.blocks.count && entering.count < MAX_SPIN_REPORTS;
         block++)
        if (waits[block])
            entering.headers[entering.count++] = block;
    uint32_t all = (1U << entering.count) - 1;
    if (!machine_load(machine, slice, launch, &entering.observer,
                      code_borrow_steps(code, MAX_STEPS)))
        entering.entered = all;
    else
        machine_start_boxes(machine);
    while (entering.entered != all && machine_next_box(machine))
        if (machine_run(machine) == MACHINE_OUT_OF_STEPS)
            entering.entered = all;
    code_return_steps(code, machine->steps_left);
    return entering.entered;
}
