/* Two threads each set their own argument of one kernel, but the unit is the kernel object. In the
 * fix they do so under a lock, and the main thread launches after joining them.
 *
 * expect: kernel-arg-race warning
 * needs: host-hooks
 */
#include "steps.h"

static const char *source = "kernel void pair(global int *a, global int *b) { *a = *b; }";
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_uint arrivals;
static atomic_bool busy;
static cl_kernel pair;

static void *worker(void *unused)
{
    cl_mem data = case_buffer(SIZE);
    if (!racy)
        pthread_mutex_lock(&lock);
    by_luck_enter(&busy);
    set_buffer(pair, atomic_fetch_add(&arrivals, 1), data); /* HERE */
    by_luck_leave(&busy);
    if (!racy)
        pthread_mutex_unlock(&lock);
    return unused;
}

int main(int argc, char **argv)
{
    case_start(argc, argv);
    pair = case_kernel(case_program(source, ""), "pair");
    on_two_threads(worker);
    launch(case_queue(IN_ORDER), pair, 1, NULL);
    return case_end();
}
