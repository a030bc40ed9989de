/* Work-items retry a lock and release it inside the same loop, with no barrier. The loop itself
 * flips the value that it waits for, yet a loser still waits for the holder; groups of one let this
 * launch end. The fix loops on an atomic ticket, which always advances.
 *
 * expect: spin-wait warning
 */
#include "steps.h"

static const char *racy_source =
    "kernel void total(volatile global int *cell)\n"
    "{\n"
    "    for (bool added = false; !added;) {\n"
    "        if (atomic_cmpxchg(&cell[1], 0, 1) == 0) {\n"
    "            cell[0] += 1;\n"
    "            added = true;\n"
    "            atomic_xchg(&cell[1], 0);\n"
    "        }\n"
    "    }\n"
    "}\n";

static const char *fixed_source =
    "kernel void total(volatile global int *cell)\n"
    "{\n"
    "    while (atomic_inc(&cell[1]) < 100)\n"
    "        atomic_add(&cell[0], 1);\n"
    "}\n";

int main(int argc, char **argv)
{
    case_start(argc, argv);
    size_t items = 16, group = 1;
    cl_command_queue queue = case_queue(IN_ORDER);
    cl_kernel total = case_kernel(case_program(racy ? racy_source : fixed_source, ""), "total");
    set_buffer(total, 0, case_buffer(SIZE));

    CHECK(clEnqueueNDRangeKernel(queue, total, 1, NULL, &items, &group, 0, NULL, NULL)); /* HERE */
    return case_end();
}
