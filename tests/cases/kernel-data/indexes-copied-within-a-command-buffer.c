/* One command buffer fills a buffer with ones, copies distinct indexes over its first half, and
 * scatters by the second half. The fix scatters by the first.
 *
 * expect: work-item-race error
 * mentions: 4..7
 * needs: data
 * fixed-is-checked: yes
 */
#include "command-buffers/batch.h"

static const char *source =
    "kernel void scatter(global const int *index, global int *out)\n"
    "{\n"
    "    out[index[get_global_id(0)]] = get_global_id(0);\n"
    "}\n";

int main(int argc, char **argv)
{
    case_start(argc, argv);
    static cl_int distinct[ITEMS];
    for (cl_int i = 0; i < (cl_int)ITEMS; i++)
        distinct[i] = i;
    cl_command_buffer_khr batch = batch_for(case_queue(IN_ORDER));
    cl_kernel scatter = case_kernel(case_program(source, ""), "scatter");
    cl_mem both = case_buffer(2 * SIZE), second = sub_buffer(both, SIZE, SIZE);
    set_buffer(scatter, 0, racy ? second : both);
    set_buffer(scatter, 1, case_buffer(SIZE));
    record_fill(batch, both);
    record_fill(batch, second);
    record_copy(batch, buffer_with(CL_MEM_COPY_HOST_PTR, SIZE, distinct), both, NULL);
    record_launch(batch, scatter);
    finalize(batch);
    replay(batch, NULL); /* HERE */
    return case_end();
}
