/* A scatter is launched before the upload of its indexes, on another queue, so its capture holds
 * zeroes and every work-item seems to hit one element. The only bug is the missing event.
 *
 * expect: memory-race error
 * needs: data
 * fixed-is-checked: yes
 */
#include "steps.h"

static const char *source =
    "kernel void scatter(global const int *index, global int *out)\n"
    "{\n"
    "    out[index[get_global_id(0)]] = get_global_id(0);\n"
    "}\n";

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_int places[ITEMS];
    for (cl_int i = 0; i < ITEMS; i++)
        places[i] = ITEMS - 1 - i;
    cl_command_queue compute = case_queue(IN_ORDER), transfer = case_queue(IN_ORDER);
    cl_mem index = case_buffer(SIZE), staging = buffer_with(CL_MEM_COPY_HOST_PTR, SIZE, places);
    cl_kernel scatter = case_kernel(case_program(source, ""), "scatter");
    set_buffer(scatter, 0, index);
    set_buffer(scatter, 1, case_buffer(SIZE));

    cl_event uploaded = racy ? NULL : copy(transfer, staging, index, NULL);
    CHECK(clFlush(transfer));
    launch(compute, scatter, ITEMS, uploaded); /* HERE */
    CHECK(clFlush(compute));
    if (racy)
        copy(transfer, staging, index, NULL); /* HERE */
    CHECK(clFinish(transfer));
    CHECK(clFinish(compute));
    return 0;
}
