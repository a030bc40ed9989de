/* handover SEED: a producer fills buffers and a consumer reads them, a few rounds each, handed over
 * in ways that the seed picks and that no trace shows. It prints the line of each fill with the
 * truth about it: "racy" if the hand-over is faulty in any round. A second argument makes all
 * sound. */
#include "case.h"

#include <stdatomic.h>

enum { SLOTS = 3, ROUNDS = 3, SIZE = 256, PAUSE_US = 30000, SLOW_SIZE = 32 << 20 };

enum way {
    ATOMIC,
    PIPE,
    SOUND_WAYS,
    SLEEP = SOUND_WAYS, /* the consumer waits for no flag */
    SLOW_COMMAND,       /* the same, behind a long command of its own */
    EARLY_FLAG,         /* the flag is set before the fill has finished */
    LUCKY_FINISH, /* the consumer finishes the producer's queue, hoping that the fill is in it */
    WAYS
};

static enum way ways[SLOTS][ROUNDS];
static cl_command_queue producing, consuming;
static cl_mem buffers[SLOTS][ROUNDS], slow;
static atomic_int begun, handed, taken;
static int tokens[2], fill_lines[SLOTS];

/* Each slot has call sites of its own, and so a finding of its own. */
#define SLOT(n)                                                                             \
    static __attribute__((noinline)) void fill_##n(cl_mem buffer)                           \
    {                                                                                       \
        CHECK(clEnqueueFillBuffer(producing, buffer, "x", 1, 0, SIZE, 0, NULL, NULL));      \
        fill_lines[n] = __LINE__;                                                           \
    }                                                                                       \
    static __attribute__((noinline)) bool read_##n(cl_mem buffer)                           \
    {                                                                                       \
        char seen = (char)(n);                                                              \
        CHECK(clEnqueueReadBuffer(consuming, buffer, CL_TRUE, 0, 1, &seen, 0, NULL, NULL)); \
        return seen == 'x';                                                                 \
    }
SLOT(0)
SLOT(1)
SLOT(2)

static void await(const atomic_int *counter, int turn)
{
    while (*counter < turn)
        usleep(2000);
}

static void *produce(void *unused)
{
    static void (*const fills[SLOTS])(cl_mem) = {fill_0, fill_1, fill_2};
    for (int turn = 0; turn < SLOTS * ROUNDS; turn++) {
        enum way way = ways[turn % SLOTS][turn / SLOTS];
        await(&taken, turn);
        begun = turn + 1;
        fills[turn % SLOTS](buffers[turn % SLOTS][turn / SLOTS]);
        if (way == EARLY_FLAG)
            handed = turn + 1;
        CHECK(clFinish(producing));
        handed = turn + 1;
        CHECK(way == PIPE && write(tokens[1], "", 1) != 1);
    }
    return unused;
}

static void wait_in_that_way(enum way way, int turn)
{
    await(&begun, turn + 1);
    if (way == ATOMIC || way == EARLY_FLAG)
        await(&handed, turn + 1);
    if (way == PIPE)
        CHECK(read(tokens[0], &(char){0}, 1) != 1);
    if (way == SLOW_COMMAND) {
        CHECK(clEnqueueFillBuffer(consuming, slow, "x", 1, 0, SLOW_SIZE, 0, NULL, NULL));
        CHECK(clFinish(consuming));
    } else if (way >= SOUND_WAYS) {
        usleep(PAUSE_US);
    }
    if (way == LUCKY_FINISH)
        CHECK(clFinish(producing));
}

int main(int count, char **arguments)
{
    static bool (*const reads[SLOTS])(cl_mem) = {read_0, read_1, read_2};
    case_start(2, (char *[]){arguments[0], (char[]){"racy"}});
    unsigned seed = (unsigned)strtoul(arguments[1], NULL, 10);
    bool is_racy[SLOTS];
    for (int slot = 0; slot < SLOTS; slot++) {
        for (int round = 0; round < ROUNDS; round++) {
            ways[slot][round] = (enum way)(rand_r(&seed) % SOUND_WAYS);
            buffers[slot][round] = case_buffer(SIZE);
        }
        is_racy[slot] = rand_r(&seed) % 2 && count == 2;
        enum way fault = (enum way)(SOUND_WAYS + rand_r(&seed) % (WAYS - SOUND_WAYS));
        if (is_racy[slot])
            ways[slot][rand_r(&seed) % ROUNDS] = fault;
    }
    producing = case_queue(0);
    consuming = case_queue(0);
    slow = clCreateBuffer(context, 0, SLOW_SIZE, NULL, NULL);
    pthread_t producer;
    CHECK(pipe(tokens) || pthread_create(&producer, NULL, produce, NULL));
    bool is_right = true;
    for (int turn = 0; turn < SLOTS * ROUNDS; turn++) {
        wait_in_that_way(ways[turn % SLOTS][turn / SLOTS], turn);
        is_right &= reads[turn % SLOTS](buffers[turn % SLOTS][turn / SLOTS]);
        taken = turn + 1;
    }
    CHECK(pthread_join(producer, NULL));
    for (int slot = 0; slot < SLOTS; slot++)
        printf("%d %s\n", fill_lines[slot], is_racy[slot] ? "racy" : "ordered");
    puts(is_right ? "right" : "wrong");
    return 0;
}
