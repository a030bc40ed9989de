/* The host finishes a queue that waits for a semaphore whose signal nobody flushed. The fix flushes
 * it.
 *
 * expect: missing-flush error
 * stand-in: only
 */
#include "steps.h"

int main(int argc, char **argv)
{
    case_start(argc, argv);
    require_stand_in(); /* a real device could be left waiting */
    cl_command_queue first = case_queue(IN_ORDER), second = case_queue(IN_ORDER);
    cl_semaphore_khr ready = binary_semaphore();

    signal_semaphore(first, ready, NULL); /* HERE */
    if (!racy)
        CHECK(clFlush(first));
    wait_semaphore(second, ready, NULL);
    case_may_hang();
    CHECK(clFinish(second)); /* HERE */
    return case_end();
}
