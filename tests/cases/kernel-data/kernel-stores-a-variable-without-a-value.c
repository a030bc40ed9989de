/* A search stores its best index though it has found none, which is only a copy. It runs again on
 * the same data, and the next kernel adds to the result. The fix gives the index a first value.
 *
 * expect: uninitialized-read error
 * mentions: brought 'best'
 * needs: data
 * fixed-is-checked: yes
 */
#include "steps.h"

static const char *source =
    "kernel void search(global const int *in, global int *out)\n"
    "{\n"
    "    int best START;\n"
    "    for (int i = 0; i < 4; i++)\n"
    "        if (in[i] > 0)\n"
    "            best = i;\n"
    "    out[get_global_id(0)] = best;\n"
    "}\n";

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue queue = case_queue(IN_ORDER);
    cl_mem in = case_buffer(SIZE), out = buffer_with(0, SIZE, NULL);
    cl_kernel search = case_kernel(case_program(source, racy ? "-DSTART=" : "-DSTART==-1"), "search");
    cl_kernel bump = bump_kernel();
    set_buffer(search, 0, in);
    set_buffer(search, 1, out);
    for (int turn = 0; turn < 4; turn++)
        launch(queue, search, ITEMS, NULL); /* HERE */
    set_buffer(bump, 0, out);
    launch(queue, bump, ITEMS, NULL); /* HERE */
    CHECK(clFinish(queue));
    return 0;
}
