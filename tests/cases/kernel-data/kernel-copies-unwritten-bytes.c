/* A kernel reverses a buffer whose second half nothing has written, which is harmless, and the next
 * adds to the result. The fix adds only to the half that holds data.
 *
 * expect: uninitialized-read error
 * mentions: brought
 * needs: data
 * fixed-is-checked: yes
 */
#include "steps.h"

static const char *source =
    "kernel void reverse(global const int *in, global int *out)\n"
    "{\n"
    "    out[get_global_id(0)] = in[get_global_size(0) - 1 - get_global_id(0)];\n"
    "}\n";

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue queue = case_queue(IN_ORDER);
    cl_mem in = buffer_with(0, SIZE, NULL), out = case_buffer(SIZE);
    cl_kernel reverse = case_kernel(case_program(source, ""), "reverse"), bump = bump_kernel();
    fill_part(queue, in, 0, HALF, NULL);
    set_buffer(reverse, 0, in);
    set_buffer(reverse, 1, out);
    launch(queue, reverse, ITEMS, NULL); /* HERE */
    set_buffer(bump, 0, racy ? out : sub_buffer(out, HALF, HALF));
    launch(queue, bump, ITEMS / 2, NULL); /* HERE */
    CHECK(clFinish(queue));
    return 0;
}
