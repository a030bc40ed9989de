/* A large staging array is refilled for the next frame while its upload is pending. The fix
 * alternates between two arrays, and waits for the upload from two frames before.
 *
 * expect: host-memory-race error
 */
#include "steps.h"

enum { FRAME = 4 << 20, FRAMES = 4 };
static char staging[2][FRAME];

int main(int argc, char **argv)
{
    case_start(argc, argv);
    cl_command_queue queue = case_queue(IN_ORDER);
    cl_mem data = buffer_with(0, FRAME, NULL);

    cl_event sent[FRAMES];
    for (int frame = 0; frame < FRAMES; frame++) {
        char *source = staging[racy ? 0 : frame % 2];
        if (frame >= 2)
            CHECK(clWaitForEvents(1, &sent[frame - 2]));
        memset(source, frame + 1, FRAME);
        CHECK(clEnqueueWriteBuffer(queue, data, CL_FALSE, 0, FRAME, source, 0, NULL, &sent[frame])); /* HERE */
    }
    return case_end();
}
