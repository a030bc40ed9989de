/* orders racy|fixed NAME: a hazard that a pause hides in every ordinary run. The exit status is 1
 * if it strikes. */
#include "case.h"

#include <stdatomic.h>

enum { SIZE = 4096, PAUSE_US = 50000 };

static cl_command_queue first, second;
static cl_mem data;
static cl_kernel kernel;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_int stage;

static __attribute__((noinline)) void fill(cl_command_queue queue, cl_mem buffer, char byte)
{
    CHECK(clEnqueueFillBuffer(queue, buffer, &byte, 1, 0, SIZE, 0, NULL, NULL));
}

static __attribute__((noinline)) char first_byte(cl_command_queue queue, cl_mem buffer)
{
    char byte = -1;
    CHECK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 1, &byte, 0, NULL, NULL)); /* READ */
    return byte;
}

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

/* Nothing but the buffer shows it. */
static bool last_write(void)
{
    fill(first, data, 1);
    settle(first);
    fill(second, data, 2);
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

static bool unflushed(void)
{
    cl_event done;
    CHECK(clEnqueueMarkerWithWaitList(first, 0, NULL, &done));
    CHECK(!racy && clFlush(first));
    for (cl_int status = CL_QUEUED, polls = 0; status != CL_COMPLETE || polls < 3; polls++) {
        CHECK(
            clGetEventInfo(done, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
        usleep(1000);
    }
    return true;
}

static bool asks_input(void)
{
    char word[16] = "";
    return !fgets(word, sizeof word, stdin) || strcmp(word, "race\n") != 0 || stale_read();
}

static bool only_once(void)
{
    return !fopen("ran", "wx") || stale_read();
}

static void await(int wanted)
{
    while (stage < wanted)
        usleep(200);
}

static void set_value(cl_int value)
{
    CHECK(clSetKernelArg(kernel, 1, sizeof value, &value));
}

static void launch(void)
{
    CHECK(clEnqueueTask(first, kernel, 0, NULL, NULL));
}

static void make_kernel(void)
{
    kernel =
        case_kernel(case_program("kernel void put(global char *p, int v) { *p = v; }", ""), "put");
    CHECK(clSetKernelArg(kernel, 0, sizeof data, &data));
}

static void *set_later(void *unused)
{
    if (racy)
        usleep(4 * PAUSE_US);
    else
        await(1);
    set_value(2);
    return unused;
}

static bool shared_kernel(void)
{
    make_kernel();
    set_value(1);
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, set_later, NULL));
    launch();
    stage = 1;
    CHECK(pthread_join(thread, NULL));
    return first_byte(first, data) == 1;
}

#define LOCKED(call) (pthread_mutex_lock(&lock), (call), pthread_mutex_unlock(&lock))

static void *intrude(void *unused)
{
    await(1);
    LOCKED(set_value(2));
    stage = 2;
    await(3);
    LOCKED(launch());
    return unused;
}

/* Each call is locked on its own, and only the first run has the clobber by itself. */
static bool clobber(void)
{
    make_kernel();
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, intrude, NULL));
    LOCKED(set_value(1));
    if (fopen("ran", "wx")) {
        stage = 1;
        await(2);
    }
    stage = 1;
    LOCKED(launch());
    bool is_right = first_byte(first, data) == 1;
    stage = 3;
    CHECK(pthread_join(thread, NULL));
    return is_right;
}

static void *open_gate(void *gate)
{
    if (racy)
        pause();
    sleep(3);
    CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
    return NULL;
}

static bool stuck(void)
{
    cl_event gate = clCreateUserEvent(context, NULL);
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, open_gate, gate) || clWaitForEvents(1, &gate));
    return pthread_join(thread, NULL) == 0;
}

#define HAZARD(name) \
    {                \
#name, name  \
    }

int main(int count, char **arguments)
{
    static const struct {
        const char *name;
        bool (*is_right)(void);
    } hazards[] = {HAZARD(stale_read), HAZARD(released),      HAZARD(same_bytes),
                   HAZARD(last_write), HAZARD(reused_source), HAZARD(early_map),
                   HAZARD(unflushed),  HAZARD(asks_input),    HAZARD(only_once),
                   HAZARD(clobber),    HAZARD(shared_kernel), HAZARD(stuck),
                   HAZARD(read_first)};
    case_start(count < 2 ? count : 2, arguments);
    first = case_queue(0);
    second = case_queue(0);
    data = case_buffer(SIZE);
    bool is_right = true;
    for (int i = 2; i < count; i++)
        for (size_t j = 0; j < sizeof hazards / sizeof *hazards; j++)
            if (strcmp(arguments[i], hazards[j].name) == 0)
                is_right &= hazards[j].is_right();
    CHECK(clFinish(first) || clFinish(second));
    return !is_right;
}
