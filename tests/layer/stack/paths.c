/* Reaches one clFinish along thousands of seeded paths, many of which end at the same depth, and
 * prints for each call the return addresses that the C library finds above it. */
#include "steps.h"

#include <alloca.h>
#include <execinfo.h>

#define APART __attribute__((noinline))

enum { CALLS = 6000, DEEPEST = 40, RECORDED_FRAMES = 32, KINDS = 6 };

static cl_command_queue queue;
static unsigned seed = 1;

typedef void hop(const int *path, int left);
static hop *const hops[KINDS];

static APART void arrive(void)
{
    void *frames[RECORDED_FRAMES];
    int count = backtrace(frames, RECORDED_FRAMES);
    for (int i = 1; i < count; i++)
        printf(" %p", frames[i]);
    putchar('\n');
    CHECK(clFinish(queue));
}

#define GO_ON(path, left) ((left) ? hops[*(path)]((path) + 1, (left)-1) : arrive())

/* Frames of changing size make up for each other. */
#define GROW() *(volatile char *)alloca(16 + 16 * (size_t)(rand_r(&seed) % 3)) = 0

/* Each comes in twins that differ in nothing but their address. */
#define HOPS(twin)                                                \
    static APART void plain_##twin(const int *path, int left)     \
    {                                                             \
        GO_ON(path, left);                                        \
    }                                                             \
    static APART void growing_##twin(const int *path, int left)   \
    {                                                             \
        GROW();                                                   \
        GO_ON(path, left);                                        \
    }                                                             \
    static APART void realigned_##twin(const int *path, int left) \
    {                                                             \
        _Alignas(64) volatile char aligned[64] = {0};             \
        GROW();                                                   \
        GO_ON(path, left);                                        \
        aligned[0]++;                                             \
    }

/* clang-format off */
HOPS(one)
HOPS(other)
/* clang-format on */

static hop *const hops[KINDS] = {plain_one, plain_other, growing_one, growing_other, realigned_one, realigned_other};

int main(int argc, char **argv)
{
    case_start(argc, argv);
    queue = case_queue(IN_ORDER);
    for (int call = 0; call < CALLS; call++) {
        /* Short paths come again and again; long ones fill the layer's memory of them. */
        int path[DEEPEST] = {0}, length = rand_r(&seed) % (call % 8 ? 4 : DEEPEST);
        for (int i = 0; i < length; i++)
            path[i] = rand_r(&seed) % KINDS;
        GO_ON(path, length);
    }
    return 0;
}
