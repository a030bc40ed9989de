/* An OpenMP team fills and finishes one buffer with no exclusion. The fix uses a critical section,
 * and a named one for a second buffer.
 *
 * expect: memory-race warning
 * needs: host-hooks
 * uses: openmp
 */
#include "steps.h"

static atomic_bool busy;

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_mem data = case_buffer(SIZE), other = case_buffer(SIZE);
#pragma omp parallel num_threads(2)
    {
        cl_command_queue queue = case_queue(IN_ORDER);
        if (racy) {
            by_luck_enter(&busy);
            fill_and_finish(queue, data); /* HERE */
            by_luck_leave(&busy);
        } else {
#pragma omp critical
            fill_and_finish(queue, data);
#pragma omp critical(second_buffer)
            fill_and_finish(queue, other);
        }
    }
    return case_end();
}
