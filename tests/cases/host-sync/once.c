/* pthread_once uploads a table but leaves the upload pending. The fix finishes it inside the
 * routine, for whichever thread comes second too.
 *
 * expect: memory-race error
 * needs: host-hooks
 */
#include "steps.h"

static pthread_once_t once = PTHREAD_ONCE_INIT;
static cl_command_queue setup;
static cl_mem table;

static void upload(void)
{
    fill(setup, table, NULL); /* HERE */
    CHECK(racy ? clFlush(setup) : clFinish(setup));
}

static void *worker(void *queue)
{
    pthread_once(&once, upload);
    blocking_read(queue, table, NULL); /* HERE */
    return NULL;
}

int main(int argc, char **argv)
{
    case_start(argc, argv);
    setup = case_queue(IN_ORDER);
    table = case_buffer(SIZE);
    on_two_threads(worker);
    return case_end();
}
