/* A clone is launched beside its original with the buffer that it inherited. In the fix the
 * original has moved on to another buffer, which the clone does not follow.
 *
 * expect: memory-race error
 * stand-in: only
 */
#include "steps.h"

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue first = case_queue(IN_ORDER), second = case_queue(IN_ORDER);
    cl_int status;
    cl_kernel original = bump_kernel();
    set_buffer(original, 0, case_buffer(SIZE));
    cl_kernel clone = clCloneKernel(original, &status);
    CHECK(status);

    if (!racy)
        set_buffer(original, 0, case_buffer(SIZE));
    launch(first, original, ITEMS, NULL); /* HERE */
    launch(second, clone, ITEMS, NULL); /* HERE */
    return case_end();
}
