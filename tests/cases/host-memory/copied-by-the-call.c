/* The word that a pending write reads is changed. In the fix the word is a fill's pattern and a
 * buffer's initial contents, both of which the call copies.
 *
 * expect: host-memory-race error
 * stand-in: also
 */
#include "steps.h"

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue queue = case_queue(IN_ORDER);
    static cl_int word = 7;
    cl_mem data = buffer_with(CL_MEM_COPY_HOST_PTR, sizeof word, &word);
    cl_event gate = user_event();

    if (racy)
        CHECK(clEnqueueWriteBuffer(queue, data, CL_FALSE, 0, sizeof word, &word, 1, &gate, NULL)); /* HERE */
    else
        CHECK(clEnqueueFillBuffer(queue, data, &word, sizeof word, 0, sizeof word, 1, &gate, NULL));
    word++;
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    return case_end();
}
