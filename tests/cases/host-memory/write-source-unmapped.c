/* The pages that a pending write reads are unmapped, so a checker that looks at them again would
 * fault. The fix unmaps only the page behind them.
 *
 * expect: host-memory-race error
 * stand-in: only
 */
#include "steps.h"
#include <sys/mman.h>

int main(int argc, char **argv)
{
    case_start(argc, argv);
    require_stand_in(); /* a real driver would fault */
    cl_command_queue queue = case_queue(IN_ORDER);
    cl_mem data = case_buffer(SIZE);
    size_t page = (size_t)getpagesize();
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    CHECK(clEnqueueWriteBuffer(queue, data, CL_FALSE, 0, SIZE, pages + page - SIZE, 0, NULL, NULL)); /* HERE */
    CHECK(munmap(racy ? pages : pages + page, page));
    return case_end();
}
