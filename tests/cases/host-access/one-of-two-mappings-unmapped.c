/* Two mappings for reading overlap. The host reads through one after both are unmapped. The fix
 * reads while the second is still open.
 *
 * expect: mapped-access error
 * needs: guards
 * level: full
 */
#include "steps.h"

static _Alignas(4096) volatile cl_int array[SIZE];

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue queue = case_queue(IN_ORDER);
    cl_mem data = buffer_with(CL_MEM_USE_HOST_PTR, sizeof array, (void *)array);
    void *first = blocking_map(queue, data, CL_MAP_READ, 0, sizeof array);
    volatile cl_int *second = blocking_map(queue, data, CL_MAP_READ, SIZE, sizeof array - SIZE);
    unmap(queue, data, first);
    if (!racy)
        (void)second[2000];
    unmap(queue, data, (void *)second);
    if (racy)
        (void)second[2000]; /* HERE */
    return case_end();
}
