/* A work-item that finds a bad input parks itself in `while (1)`; no input is bad, so the launch
 * ends. The fixed loop is also `while (1)`, but counts its way to a break.
 *
 * expect: spin-wait warning
 */
#include "steps.h"

static const char *racy_source =
    "kernel void checked(global int *a)\n"
    "{\n"
    "    if (a[get_global_id(0)] < 0)\n"
    "        while (1)\n"
    "            ;\n"
    "    a[get_global_id(0)] += 1;\n"
    "}\n";

static const char *fixed_source =
    "kernel void checked(global int *a)\n"
    "{\n"
    "    int steps = 0;\n"
    "    while (1)\n"
    "        if (++steps > a[get_global_id(0)])\n"
    "            break;\n"
    "    a[get_global_id(0)] = steps;\n"
    "}\n";

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_kernel checked = case_kernel(case_program(racy ? racy_source : fixed_source, ""), "checked");
    set_buffer(checked, 0, case_buffer(SIZE));

    launch(case_queue(IN_ORDER), checked, ITEMS, NULL); /* HERE */
    return case_end();
}
