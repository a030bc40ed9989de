/* Two threads keep filling one buffer through one out-of-order queue, each chaining only its own
 * fills. On the in-order queue of the fix they never race, whichever call came first.
 *
 * expect: memory-race error
 * stand-in: also
 */
#include "steps.h"

static cl_command_queue shared;
static cl_mem data;

static void *worker(void *unused)
{
    cl_event last = NULL;
    for (int i = 0; i < 200; i++)
        last = fill(shared, data, last); /* HERE */
    return unused;
}

int main(int argc, char **argv)
{
    case_start(argc, argv);
    shared = case_queue(racy ? OUT_OF_ORDER : IN_ORDER);
    data = case_buffer(SIZE);
    on_two_threads(worker);
    return case_end();
}
