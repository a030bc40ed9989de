/* clMemFreeINTEL, which waits for nothing, frees a block under a fill that nobody has waited for.
 * The fix uses clMemBlockingFreeINTEL.
 *
 * expect: use-after-release error
 * stand-in: only
 */
#include "steps.h"

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue queue = case_queue(IN_ORDER);
    char *block = device_usm(SIZE);

    fill_usm(queue, block, SIZE, NULL); /* HERE */
    CHECK(clFlush(queue));
    usleep(100000); /* lets a real driver survive */
    CHECK(racy ? LOAD(clMemFreeINTEL)(context, block) : LOAD(clMemBlockingFreeINTEL)(context, block)); /* HERE */
    return case_end();
}
