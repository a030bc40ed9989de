/* Hazards within one thread. */
#include "hazards.h"

#include <limits.h>
#include <semaphore.h>

static void settle(cl_command_queue queue)
{
    CHECK(racy ? clFlush(queue) : clFinish(queue));
    usleep(PAUSE_US);
}

static bool stale_read(void)
{
    fill(first, data, 7);
    settle(first);
    return first_byte(second, data) == 7;
}

/* The held command outlives the program's references to all that it uses. */
static bool released(void)
{
    cl_command_queue queue = case_queue(0);
    cl_mem source = case_buffer(SIZE);
    cl_event copied;
    fill(queue, source, 7);
    CHECK(clEnqueueCopyBuffer(queue, source, data, 0, 0, SIZE, 0, NULL, &copied));
    settle(queue);
    CHECK(clReleaseMemObject(source) || clReleaseCommandQueue(queue));
    bool is_right = first_byte(second, data) == 7;
    CHECK(clWaitForEvents(1, &copied));
    return is_right;
}

static bool same_bytes(void)
{
    printf("process %d\n", getpid());
    cl_mem buffers[] = {data, case_buffer(SIZE), case_buffer(SIZE)};
    fill(first, buffers[0], 0);
    fill(second, buffers[0], 0);
    fill(first, buffers[1], 0);
    fill(second, buffers[1], 0);
    fill(first, buffers[2], 0);
    fill(second, buffers[2], 0);
    return true;
}

/* Nothing but the buffer shows it, and the host may not read that. */
static bool last_write(void)
{
    cl_mem hidden = clCreateBuffer(context, CL_MEM_HOST_NO_ACCESS, SIZE, NULL, NULL);
    fill(first, hidden, 1);
    settle(first);
    fill(second, hidden, 2);
    return true;
}

/* The order of the calls is the wrong one. */
static bool read_first(void)
{
    static char seen;
    CHECK(clEnqueueReadBuffer(second, data, CL_FALSE, 0, 1, &seen, 0, NULL, NULL));
    settle(second);
    fill(first, data, 7);
    CHECK(clFinish(second));
    return seen == 7;
}

static bool reused_source(void)
{
    static char block[SIZE] = {7};
    CHECK(clEnqueueWriteBuffer(first, data, CL_FALSE, 0, SIZE, block, 0, NULL, NULL));
    settle(first);
    memset(block, 1, SIZE);
    return first_byte(first, data) == 7;
}

static bool early_map(void)
{
    fill(first, data, 7);
    settle(first);
    char *view =
        clEnqueueMapBuffer(second, data, CL_TRUE, CL_MAP_READ, 0, SIZE, 0, NULL, NULL, NULL);
    bool is_right = view && *view == 7;
    CHECK(clEnqueueUnmapMemObject(second, data, view, 0, NULL, NULL));
    return is_right;
}

/* The same through a map that does not block, with a slow look at the mapping. */
static bool late_look(void)
{
    cl_event mapped;
    fill(first, data, 7);
    settle(first);
    char *view =
        clEnqueueMapBuffer(second, data, CL_FALSE, CL_MAP_READ, 0, SIZE, 0, NULL, &mapped, NULL);
    CHECK(!view || clWaitForEvents(1, &mapped));
    usleep(PAUSE_US);
    bool is_right = *view == 7;
    CHECK(clEnqueueUnmapMemObject(second, data, view, 0, NULL, NULL));
    return is_right;
}

/* The host looks at a mapping whose map it has not waited for. */
static bool early_look(void)
{
    static _Alignas(SIZE) char array[SIZE];
    cl_mem wrapper = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, SIZE, array, NULL);
    fill(first, wrapper, 7);
    volatile char *view =
        clEnqueueMapBuffer(first, wrapper, CL_FALSE, CL_MAP_READ, 0, SIZE, 0, NULL, NULL, NULL);
    settle(first);
    bool is_right = view && *view == 7;
    CHECK(clFinish(first) || clEnqueueUnmapMemObject(first, wrapper, array, 0, NULL, NULL));
    return is_right;
}

static bool one_queue(void)
{
    cl_command_queue queue = case_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    fill(queue, data, 7);
    settle(queue);
    bool is_right = first_byte(queue, data) == 7;
    CHECK(clFinish(queue));
    return is_right;
}

/* Only a barrier keeps the second fill behind the first, which starts late. */
static bool behind_barrier(void)
{
    cl_command_queue queue = case_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_event start = clCreateUserEvent(context, NULL);
    CHECK(clEnqueueFillBuffer(queue, data, "", 1, 0, SIZE, 1, &start, NULL));
    CHECK(!racy && clEnqueueBarrierWithWaitList(queue, 0, NULL, NULL));
    fill(queue, data, 7);
    usleep(PAUSE_US);
    CHECK(clSetUserEventStatus(start, CL_COMPLETE) || clFinish(queue));
    return racy || first_byte(queue, data) == 7;
}

static cl_int status_of(cl_event event)
{
    cl_int status;
    CHECK(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
    return status;
}

static cl_event mark(void)
{
    cl_event done;
    CHECK(clEnqueueMarkerWithWaitList(first, 0, NULL, &done));
    CHECK(!racy && clFlush(first));
    return done;
}

/* True if it has seen the command complete. */
static bool poll_up_to(long most)
{
    cl_event done = mark();
    long polls = 0;
    for (; polls < most && (status_of(done) != CL_COMPLETE || polls < 3); polls++)
        usleep(5000);
    return polls < most;
}

static bool unflushed(void)
{
    return poll_up_to(LONG_MAX);
}

static bool gives_up(void)
{
    return poll_up_to(200);
}

static bool waits_instead(void)
{
    poll_up_to(3);
    return true;
}

static void CL_CALLBACK post(cl_event event, cl_int status, void *semaphore)
{
    (void)event, (void)status;
    sem_post(semaphore);
}

static bool sleeps_for_callback(void)
{
    static sem_t done;
    CHECK(sem_init(&done, 0, 0) || clSetEventCallback(mark(), CL_COMPLETE, post, &done));
    return sem_wait(&done) == 0;
}

static bool overtakes(void)
{
    cl_command_queue queue = case_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_event gate = clCreateUserEvent(context, NULL), filled;
    CHECK(clEnqueueFillBuffer(racy ? queue : first, data, "", 1, 0, SIZE, 1, &gate, NULL));
    CHECK(clEnqueueFillBuffer(queue, case_buffer(SIZE), "", 1, 0, SIZE, 0, NULL, &filled));
    CHECK(clWaitForEvents(1, &filled) || clSetUserEventStatus(gate, CL_COMPLETE));
    return clFinish(queue) == CL_SUCCESS;
}

static bool asks_input(void)
{
    char word[16] = "";
    return !fgets(word, sizeof word, stdin) || strcmp(word, "race\n") != 0 || stale_read();
}

static bool only_once(void)
{
    return number_of_run() > 0 || stale_read();
}

int main(int count, char **arguments)
{
    static const struct hazard hazards[] = {{"stale_read", stale_read},
                                            {"released", released},
                                            {"same_bytes", same_bytes},
                                            {"last_write", last_write},
                                            {"read_first", read_first},
                                            {"reused_source", reused_source},
                                            {"early_map", early_map},
                                            {"late_look", late_look},
                                            {"early_look", early_look},
                                            {"behind_barrier", behind_barrier},
                                            {"one_queue", one_queue},
                                            {"unflushed", unflushed},
                                            {"gives_up", gives_up},
                                            {"waits_instead", waits_instead},
                                            {"sleeps_for_callback", sleeps_for_callback},
                                            {"overtakes", overtakes},
                                            {"asks_input", asks_input},
                                            {"only_once", only_once},
                                            {0}};
    return run_hazards(count, arguments, hazards);
}
