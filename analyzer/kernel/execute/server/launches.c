#include "kernel/execute/server/launches.h"

#include "kernel/execute/passes/pass.h"
#include "kernel/execute/state/stop.h"

/* Optimising takes about four times as long as compiling, and saves about half. */
enum { COMPILATIONS_WORTH_OPTIMISING = 8 };
enum { TRIES_AFTER_SUSPICION = 2, LAUNCHES_BETWEEN_TRIES = 16 };

static double patience_left(const struct served_kernel *kernel)
{
    return COMPILATIONS_WORTH_OPTIMISING * kernel->compile_seconds - kernel->quick_seconds;
}

static enum execute_pass first_pass(struct served_kernel *kernel,
                                    const struct execute_launch *launch)
{
    if (launch->first_pass)
        return launch->first_pass;
    if (kernel->suspect_launches >= TRIES_AFTER_SUSPICION &&
        kernel->suspect_launches % LAUNCHES_BETWEEN_TRIES) {
        kernel->suspect_launches++;
        return EXECUTE_CAREFUL;
    }
    bool is_hot = kernel->programs[EXECUTE_OPTIMISED].entry || patience_left(kernel) < 0;
    return is_hot ? EXECUTE_OPTIMISED : EXECUTE_QUICK;
}

/* False if the run's result stands. */
static bool plan_again(struct served_kernel *kernel, const struct run *run, enum execute_pass *pass,
                       struct pass_plan *plan)
{
    if (run->stop == STOP_SUSPECT) {
        *pass = EXECUTE_CAREFUL;
        kernel->suspect_launches++;
    } else if (run->stop == STOP_SLOW) {
        *pass = EXECUTE_OPTIMISED;
    } else if (run->stop == STOP_MISALIGNED) {
        plan->is_bytewise = kernel->is_misaligned = true;
    } else if (run->stop && run->is_parallel) {
        plan->threads = 1;
    } else {
        kernel->suspect_launches *= *pass == EXECUTE_CAREFUL;
        return false;
    }
    return true;
}

void launches_run(struct served_kernel *kernel, const struct execute_launch *launch,
                  struct launch_memory memory, struct run *run, struct execute_result *result)
{
    enum execute_pass pass = first_pass(kernel, launch);
    struct pass_plan plan = {.threads = launch->limits.threads,
                             .is_bytewise = kernel->is_misaligned};
    while ((plan.program = kernels_compile(kernel, pass))) {
        if (plan.program->needs_care && pass != EXECUTE_CAREFUL) {
            pass = EXECUTE_CAREFUL;
            continue;
        }
        plan.patience = pass == EXECUTE_QUICK && !launch->first_pass ? patience_left(kernel) : 0;
        double start = run_seconds();
        pass_run(run, plan, launch, memory.storages, result);
        kernel->quick_seconds += pass == EXECUTE_QUICK ? run_seconds() - start : 0;
        if (!plan_again(kernel, run, &pass, &plan))
            return;
        pass_free(run);
        memory.restore();
    }
    char *reason = alloc_format("the kernel cannot be run, because %.300s", kernel->reason);
    *result = (struct execute_result){.unchecked = arena_keep(&run->arena, reason),
                                      .remedy = stop_other_means};
}
