/* The end of a parallel loop does not wait for the fills that its threads left. The fix finishes
 * them in the loop. The pooled threads serve several loops, with a read between each two.
 *
 * expect: memory-race error
 * needs: host-hooks
 * uses: openmp
 */
#include "steps.h"

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue own = case_queue(IN_ORDER), queues[2] = {case_queue(IN_ORDER), case_queue(IN_ORDER)};
    cl_mem data = case_buffer(SIZE);
    for (int round = 0; round < 3; round++) {
#pragma omp parallel for num_threads(2) schedule(static)
        for (size_t i = 0; i < 2; i++) {
            fill_part(queues[i], data, i * HALF, HALF, NULL); /* HERE */
            CHECK(racy ? clFlush(queues[i]) : clFinish(queues[i]));
        }
        blocking_read(own, data, NULL); /* HERE */
    }
    return case_end();
}
