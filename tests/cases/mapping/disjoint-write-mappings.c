/* Two threads write their halves of a buffer through mappings, and the main thread copies it with
 * their unmaps still pending. In the fix they finish; the disjoint mappings may coexist.
 *
 * expect: mapped-access error
 * needs: host-hooks
 */
#include "steps.h"

static atomic_size_t arrivals;
static cl_mem data;

static void *worker(void *queue)
{
    char *view = blocking_map(queue, data, CL_MAP_WRITE, atomic_fetch_add(&arrivals, 1) * HALF, HALF); /* HERE */
    memset(view, 1, HALF);
    unmap(queue, data, view);
    CHECK(racy ? clFlush(queue) : clFinish(queue));
    return NULL;
}

int main(int argc, char **argv)
{
    case_start(argc, argv);
    data = case_buffer(SIZE);
    on_two_threads(worker);
    copy(case_queue(IN_ORDER), data, case_buffer(SIZE), NULL); /* HERE */
    return case_end();
}
