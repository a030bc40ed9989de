/* A kernel clears rows that it reaches through pointers in SVM, and one row is a cell shorter than
 * its length says. The fix gives the true length.
 *
 * expect: out-of-bounds error
 * needs: data
 * fixed-is-checked: yes
 */
#include "steps.h"

static const char *source =
    "struct row { global int *cells; long length; };\n"
    "kernel void clear(global const struct row *rows)\n"
    "{\n"
    "    struct row row = rows[get_global_id(0)];\n"
    "    for (long i = 0; i < row.length; i++)\n"
    "        row.cells[i] = 0;\n"
    "}\n";

struct row {
    void *cells;
    cl_long length;
};

int main(int argc, char **argv)
{
    case_start(argc, argv);
    void *cells[] = {coarse_svm(9 * sizeof(cl_int)), coarse_svm(9 * sizeof(cl_int))};
    struct row rows[] = {{cells[0], 9}, {cells[1], racy ? 10 : 9}};
    char *table = coarse_svm(sizeof rows);
    cl_command_queue queue = case_queue(IN_ORDER);
    cl_kernel clear = case_kernel(case_program(source, ""), "clear");
    CHECK(clEnqueueSVMMemcpy(queue, CL_TRUE, table, rows, sizeof rows, 0, NULL, NULL));
    CHECK(clSetKernelArgSVMPointer(clear, 0, table));
    CHECK(clSetKernelExecInfo(clear, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof cells, cells));
    launch(queue, clear, 2, NULL); /* HERE */
    CHECK(clFinish(queue));
    return 0;
}
