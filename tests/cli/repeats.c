/* One race that is reached in many ways, and then another: repeats recursion|callback|paths. */
#include "case.h"

#include <semaphore.h>

enum { TURNS = 40 };

static cl_command_queue queues[2];
static cl_mem buffer;
static const cl_int zero;
static sem_t has_ended;

static void settle(void)
{
    CHECK(clFinish(queues[0]));
    CHECK(clFinish(queues[1]));
}

static void known(void)
{
    CHECK(clEnqueueFillBuffer(queues[0], buffer, &zero, sizeof zero, 0, 64, 0, NULL, NULL));
    CHECK(clEnqueueFillBuffer(queues[1], buffer, &zero, sizeof zero, 0, 64, 0, NULL, NULL));
}

static void fresh(void)
{
    CHECK(clEnqueueFillBuffer(queues[0], buffer, &zero, sizeof zero, 64, 64, 0, NULL, NULL));
    CHECK(clEnqueueFillBuffer(queues[1], buffer, &zero, sizeof zero, 64, 64, 0, NULL, NULL));
}

static void leaf(void)
{
    known();
    settle();
}

/* Lopsided, so that some of its stacks are deeper than the layer records. */
static void divide(int count)
{
    if (count <= 1) {
        leaf();
        return;
    }
    divide(count / 16 + 1 < count ? count / 16 + 1 : 1);
    divide(count - count / 16 - 1);
}

/* On an event that has completed it runs within its own registration, and else on another thread.
 */
static void CL_CALLBACK again(cl_event event, cl_int status, void *turns)
{
    (void)status;
    int turn = ++*(int *)turns;
    if (turn == TURNS) {
        sem_post(&has_ended);
        return;
    }
    known();
    if (turn % 8 == 0)
        CHECK(clEnqueueMarkerWithWaitList(queues[0], 0, NULL, &event));
    CHECK(clFlush(queues[0]));
    CHECK(clSetEventCallback(event, CL_COMPLETE, again, turns));
}

static void call_back(void)
{
    static int turns;
    cl_event event;
    sem_init(&has_ended, 0, 0);
    CHECK(clEnqueueMarkerWithWaitList(queues[0], 0, NULL, &event));
    settle();
    again(event, CL_COMPLETE, &turns);
    sem_wait(&has_ended);
    settle();
}

/* Each level calls the next from five places, so six of them give more paths than a report holds.
 */
#define LEVEL(name, next)                       \
    static void name(void)                      \
    {                                           \
        next(), next(), next(), next(), next(); \
    }
LEVEL(level1, leaf)
LEVEL(level2, level1)
LEVEL(level3, level2)
LEVEL(level4, level3)
LEVEL(level5, level4)
LEVEL(level6, level5)

int main(int argc, char **argv)
{
    case_start(2, (char *[]){argv[0], (char[]){"racy"}});
    queues[0] = case_queue(0);
    queues[1] = case_queue(0);
    buffer = case_buffer(128);
    if (argc > 1 && strcmp(argv[1], "recursion") == 0)
        divide(300);
    else if (argc > 1 && strcmp(argv[1], "callback") == 0)
        call_back();
    else
        level6();
    fresh();
    settle();
    return 0;
}
