/* Two threads store the value that the argument already has, and launch. In the fix they only
 * launch, which any number of threads may do at once.
 *
 * expect: kernel-arg-race warning
 * needs: host-hooks
 */
#include "steps.h"

static const char *source = "kernel void idle(int unused) {}";
static atomic_bool taken, used;
static cl_kernel idle;

static void *worker(void *queue)
{
    if (racy && atomic_exchange_explicit(&taken, true, memory_order_relaxed))
        by_luck_after(&used);
    if (racy)
        CHECK(clSetKernelArg(idle, 0, sizeof one, &one)); /* HERE */
    for (int i = 0; i < 20; i++)
        launch(queue, idle, 1, NULL);
    by_luck_reached(&used);
    return NULL;
}

int main(int argc, char **argv)
{
    case_start(argc, argv);
    idle = case_kernel(case_program(source, ""), "idle");
    CHECK(clSetKernelArg(idle, 0, sizeof one, &one));
    on_two_threads(worker);
    return case_end();
}
