/* An OpenMP lock orders two threads' enqueue calls but not their fills. The fix finishes inside the
 * lock.
 *
 * expect: memory-race error
 * needs: host-hooks
 * uses: openmp
 */
#include "steps.h"

/* Declared here because each compiler has an omp.h of its own, and the linter has none. */
typedef struct {
    void *opaque;
} omp_lock_t;
void omp_init_lock(omp_lock_t *), omp_set_lock(omp_lock_t *), omp_unset_lock(omp_lock_t *);

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_mem data = case_buffer(SIZE);
    omp_lock_t lock;
    omp_init_lock(&lock);
#pragma omp parallel num_threads(2)
    {
        cl_command_queue queue = case_queue(IN_ORDER);
        omp_set_lock(&lock);
        fill(queue, data, NULL); /* HERE */
        CHECK(racy ? clFlush(queue) : clFinish(queue));
        omp_unset_lock(&lock);
    }
    return case_end();
}
