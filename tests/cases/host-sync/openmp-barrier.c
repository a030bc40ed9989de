/* One thread of an OpenMP team fills a buffer, and after a barrier the other reads it. The fix finishes
 * the fill before the barrier.
 *
 * expect: memory-race error
 * needs: host-hooks
 * uses: openmp
 */
#include "steps.h"

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_mem data = case_buffer(SIZE);
#pragma omp parallel num_threads(2)
    {
        cl_command_queue queue = case_queue(IN_ORDER);
        bool reads = true;
#pragma omp master
        {
            fill(queue, data, NULL); /* HERE */
            CHECK(racy ? clFlush(queue) : clFinish(queue));
            reads = false;
        }
#pragma omp barrier
        if (reads)
            blocking_read(queue, data, NULL); /* HERE */
    }
    return case_end();
}
