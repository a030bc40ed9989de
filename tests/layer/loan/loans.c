/* Host memory on loan. When racy, each scenario breaks its loan once, at the line that it prints.
 * When fixed, it does the nearest thing that is allowed, and the trace must hold no note. */
#include "steps.h"

#include <sys/mman.h>
#include <ucontext.h>

enum { LARGE = 1 << 22, ROW = 64, ROWS = 16, PITCH = 256 };

static cl_command_queue queue, other_queue, loose_queue;
static cl_mem buffer;
static char staging[SIZE];

#define LENDS(call) (racy ? printf("%d\n", __LINE__) : 0, CHECK(call))
#define WRITE(queue, size, source, event) LENDS(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, size, source, 0, NULL, event))

static void change(char *byte)
{
    ++*(volatile char *)byte;
}

/* Changes the byte before `wait` when racy, and after it when fixed. */
#define CHANGE_AROUND(byte, wait) \
    do {                          \
        if (racy)                 \
            change(byte);         \
        wait;                     \
        change(byte);             \
    } while (0)

static void poll_until_complete(cl_event event)
{
    CHECK(clFlush(queue));
    while (status_of(event) != CL_COMPLETE)
        usleep(100);
}

static void by_each_kind_of_wait(void)
{
    cl_event done;
    WRITE(queue, SIZE, staging, NULL);
    CHANGE_AROUND(staging, CHECK(clFinish(queue)));
    WRITE(queue, SIZE, staging, &done);
    CHANGE_AROUND(staging + SIZE - 1, CHECK(clWaitForEvents(1, &done)));
    WRITE(queue, 3, staging, &done);
    CHANGE_AROUND(staging + 1, poll_until_complete(done));
    WRITE(queue, SIZE, staging, NULL);
    CHANGE_AROUND(staging + 1234, blocking_read(queue, buffer, NULL));
}

static void through_other_commands(void)
{
    WRITE(queue, SIZE, staging, NULL);
    cl_event done = marker(queue, NULL);
    CHECK(clFlush(queue));
    marker(other_queue, done);
    CHANGE_AROUND(staging, CHECK(clFinish(other_queue)));

    WRITE(loose_queue, SIZE, staging, NULL);
    CHECK(clEnqueueBarrierWithWaitList(loose_queue, 0, NULL, NULL));
    CHANGE_AROUND(staging, blocking_read(loose_queue, buffer, NULL));
}

/* A wait for one command of an out-of-order queue says nothing of the others. */
static void out_of_order(void)
{
    cl_event done;
    cl_mem unrelated = case_buffer(SIZE);
    WRITE(loose_queue, SIZE, staging, &done);
    blocking_read(loose_queue, unrelated, NULL);
    CHANGE_AROUND(staging, CHECK(clWaitForEvents(1, &done)));
}

static void CL_CALLBACK reuse(cl_event event, cl_int status, void *flag)
{
    (void)event, (void)status;
    change(staging);
    by_luck_reached(flag);
}

static void by_callback(void)
{
    static atomic_bool has_run;
    cl_event done;
    WRITE(queue, SIZE, staging, &done);
    if (racy)
        change(staging);
    CHECK(clSetEventCallback(done, CL_COMPLETE, reuse, &has_run));
    CHECK(clFlush(queue));
    by_luck_after(&has_run);
    CHECK(clFinish(queue));
}

/* The result comes back into the memory that was sent. */
static void round_trip(void)
{
    WRITE(queue, SIZE, staging, NULL);
    if (racy)
        change(staging);
    fill(queue, buffer, NULL);
    CHECK(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, SIZE, staging, 0, NULL, NULL));
    CHECK(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, SIZE, staging, 0, NULL, NULL));
    CHECK(clFinish(queue));
}

static void strided(void)
{
    const size_t *origin = AT(8, 1, 0), *extent = AT(ROW, ROWS - 1, 1);
    LENDS(clEnqueueWriteBufferRect(queue, buffer, CL_FALSE, AT(0), origin, extent, 0, 0, PITCH, 0, staging, 0, NULL, NULL));
    change(staging + 5 * PITCH + 8 + ROW - racy);
    CHECK(clFinish(queue));
}

static void large(void)
{
    char *source = calloc(1, LARGE);
    cl_mem target = case_buffer(LARGE);
    LENDS(clEnqueueWriteBuffer(queue, target, CL_FALSE, 0, LARGE, source, 0, NULL, NULL));
    CHANGE_AROUND(source + LARGE - 1, CHECK(clFinish(queue)));
    free(source);
}

/* The command has really ended, but nothing says so. */
static void let_it_end(void)
{
    cl_ulong time;
    cl_event last = marker(queue, NULL);
    CHECK(clFlush(queue));
    while (clGetEventProfilingInfo(last, CL_PROFILING_COMMAND_END, sizeof time, &time, NULL))
        usleep(100);
    if (!racy)
        CHECK(clFinish(queue));
}

static void freed(void)
{
    char *block = calloc(2, SIZE), *neighbour = calloc(1, SIZE);
    LENDS(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, 8, block + SIZE, 0, NULL, NULL));
    free(neighbour);
    let_it_end();
    free(block);
    CHECK(clFinish(queue));
}

/* The look must not fault. The system call goes round the hook. */
static void gone(void)
{
    char *page = mmap(NULL, SIZE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    WRITE(queue, SIZE, page, NULL);
    let_it_end();
    CHECK(mprotect(page, SIZE, PROT_NONE));
    CHECK(clFinish(queue));
}

static void host_pointer_argument(void)
{
    static _Alignas(SIZE) char backing[2 * SIZE];
    cl_mem whole = buffer_with(CL_MEM_USE_HOST_PTR | CL_MEM_READ_ONLY, sizeof backing, backing);
    const char *source =
        "kernel void copy(global const int *in, global int *out)"
        "{ out[get_global_id(0)] = in[get_global_id(0)]; }";
    cl_kernel kernel = case_kernel(case_program(source, ""), "copy");
    set_buffer(kernel, 0, sub_buffer(whole, SIZE, SIZE));
    set_buffer(kernel, 1, buffer);
    LENDS(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){ITEMS}, NULL, 0, NULL, NULL));
    change(backing + SIZE - 1 + racy);
    CHECK(clFinish(queue));
}

static __attribute__((noinline)) void read_into_local(void)
{
    char local[64];
    LENDS(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, sizeof local, local, 0, NULL, NULL));
    let_it_end();
}

static void *return_from_thread(void *unused)
{
    char local[64] = {0};
    WRITE(queue, sizeof local, local, NULL);
    let_it_end();
    return unused;
}

static void off_stack(void)
{
    read_into_local();
    CHECK(clFinish(queue));
    CHECK(pthread_join(start_thread(return_from_thread, NULL), NULL));
    CHECK(clFinish(queue));
}

static void finish_queue(void)
{
    CHECK(clFinish(queue));
}

static __attribute__((noinline)) void lend_and_yield(ucontext_t *own, const ucontext_t *coroutine)
{
    char local[64] = {0};
    CHECK(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, sizeof local, local, 0, NULL, NULL));
    CHECK(swapcontext(own, coroutine));
}

/* The coroutine's stack lies above the lender's frame, which has not returned for all that. */
static void coroutine_waits(void)
{
    char stack[1 << 17];
    ucontext_t own, coroutine;
    CHECK(getcontext(&coroutine));
    coroutine.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    coroutine.uc_link = &own;
    makecontext(&coroutine, finish_queue, 0);
    lend_and_yield(&own, &coroutine);
}

/* Fine-grained SVM is shared with the device, and a change of it proves nothing. */
static void shared_virtual_memory(void)
{
    char *shared = fine_svm(SIZE);
    fill_svm(queue, shared, SIZE, NULL);
    CHECK(clEnqueueSVMMemcpy(queue, CL_FALSE, staging, shared, SIZE, 0, NULL, NULL));
    CHECK(clFinish(queue));
    clSVMFree(context, shared);
}

/* More than the layer keeps. The oldest loan still gets its look. */
static void many_pending(void)
{
    enum { MANY = 40000 };
    WRITE(queue, 1, staging + 1, NULL);
    if (racy)
        change(staging + 1);
    for (size_t i = 0; i < MANY; i++) {
        CHECK(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, 1, staging, 0, NULL, NULL));
        free(calloc(1, 1));
    }
    CHECK(clFinish(queue));
}

int main(int argc, char **argv)
{
    case_start(argc, argv);
    queue = case_queue(CL_QUEUE_PROFILING_ENABLE);
    other_queue = case_queue(IN_ORDER);
    loose_queue = case_queue(OUT_OF_ORDER);
    buffer = case_buffer(SIZE);
    many_pending();
    by_each_kind_of_wait();
    through_other_commands();
    out_of_order();
    by_callback();
    round_trip();
    strided();
    large();
    freed();
    gone();
    host_pointer_argument();
    off_stack();
    coroutine_waits();
    shared_virtual_memory();
    return 0;
}
