/* Two contexts each wrap all of one array, and fill a half each. The fix wraps only the halves.
 *
 * expect: host-memory-race warning
 */
#include "steps.h"

int main(int argc, char **argv)
{
    case_start(argc, argv);
    static _Alignas(SIZE) char array[2 * SIZE];

    for (size_t i = 0; i < 2; i++) {
        cl_int status;
        context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
        CHECK(status);
        cl_mem wrapper = buffer_with(CL_MEM_USE_HOST_PTR, racy ? 2 * SIZE : SIZE, racy ? array : array + i * SIZE);
        fill_part(case_queue(IN_ORDER), wrapper, racy ? i * SIZE : 0, SIZE, NULL); /* HERE */
    }
    return case_end();
}
