/* Programs with many threads, queues, columns or objects: growth LOAD COUNT. The calls grow with
 * the count, and so must the trace and its analysis. Only `racing-queues` holds a hazard. */
#include "steps.h"

enum { ROUNDS = 20, SLOT = 128, ROWS = 8, STACK = 1 << 18 };

static size_t count;
static cl_command_queue queues[2];
static cl_mem data;
static pthread_barrier_t barrier;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static cl_command_queue new_queue(void)
{
    cl_int status;
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, &status);
    CHECK(status);
    return queue;
}

static void fill_slot(cl_command_queue queue, cl_mem buffer, size_t slot)
{
    CHECK(clEnqueueFillBuffer(queue, buffer, &one, sizeof one, slot * SLOT, SLOT, 0, NULL, NULL));
}

static void *work_apart(void *unused)
{
    cl_command_queue queue = new_queue();
    cl_mem own = case_buffer(SLOT);
    for (int round = 0; round < ROUNDS; round++) {
        if (round % (ROUNDS / 2) == 0)
            pthread_barrier_wait(&barrier);
        fill_slot(queue, own, 0);
        CHECK(clFinish(queue));
    }
    return unused;
}

static void *work_under_lock(void *unused)
{
    pthread_barrier_wait(&barrier);
    for (int round = 0; round < ROUNDS; round++) {
        pthread_mutex_lock(&lock);
        fill_slot(queues[0], data, 0);
        CHECK(clFinish(queues[0]));
        pthread_mutex_unlock(&lock);
    }
    return unused;
}

static void *work_apart_under_lock(void *unused)
{
    cl_command_queue queue = new_queue();
    pthread_barrier_wait(&barrier);
    for (int round = 0; round < ROUNDS; round++) {
        pthread_mutex_lock(&lock);
        fill_slot(queue, data, 0);
        CHECK(clFinish(queue));
        pthread_mutex_unlock(&lock);
    }
    return unused;
}

static void run_threads(void *(*body)(void *))
{
    pthread_t *threads = calloc(count, sizeof *threads);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK);
    pthread_barrier_init(&barrier, NULL, (unsigned)count);
    for (size_t i = 0; i < count; i++)
        CHECK(pthread_create(&threads[i], &attributes, body, NULL));
    for (size_t i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    pthread_barrier_destroy(&barrier);
    free(threads);
}

static void threads_apart(void)
{
    run_threads(work_apart);
}

static void threads_under_lock(void)
{
    run_threads(work_under_lock);
}

static void queues_under_lock(void)
{
    run_threads(work_apart_under_lock);
}

static void thread_waves(void)
{
    for (int wave = 0; wave < 2; wave++)
        run_threads(work_apart);
}

static void write_tiles(size_t per_row)
{
    static const char source[ROWS * sizeof one];
    for (size_t i = 0; i < count; i++)
        CHECK(clEnqueueWriteBufferRect(
            queues[i % 2], data, CL_FALSE, AT(i % per_row * sizeof one, i / per_row * ROWS), AT(0),
            AT(sizeof one, ROWS, 1), per_row * sizeof one, 0, 0, 0, source, 0, NULL, NULL));
}

static void columns(void)
{
    write_tiles(count);
}

static void tiles(void)
{
    size_t side = 1;
    while (side * side < count)
        side++;
    write_tiles(side);
}

static void strided_launches(void)
{
    static const char source[] = "kernel void column(global int *a, int x, int pitch)\n"
                                 "{ a[get_global_id(0) * pitch + x] = 1; }";
    cl_kernel kernel = case_kernel(case_program(source, ""), "column");
    const cl_int pitch = (cl_int)count;
    const size_t rows = ROWS;
    set_buffer(kernel, 0, data);
    CHECK(clSetKernelArg(kernel, 2, sizeof pitch, &pitch));
    for (cl_int x = 0; x < pitch; x++) {
        CHECK(clSetKernelArg(kernel, 1, sizeof x, &x));
        CHECK(clEnqueueNDRangeKernel(queues[x % 2], kernel, 1, NULL, &rows, NULL, 0, NULL, NULL));
    }
}

static void mappings(void)
{
    void **views = calloc(count, sizeof *views);
    for (size_t i = 0; i < count; i++)
        views[i] = blocking_map(queues[0], data, CL_MAP_WRITE, i * SLOT, SLOT);
    for (size_t i = 0; i < count; i++)
        unmap(queues[0], data, views[i]);
    for (size_t i = 0; i < count; i++)
        fill_slot(queues[0], data, i);
    free(views);
}

static void chained_queues(void)
{
    cl_event link = NULL;
    for (size_t i = 0; i < count; i++) {
        cl_command_queue queue = new_queue();
        cl_event previous = link;
        link = fill_part(queue, data, 0, SLOT, previous);
        CHECK(clFlush(queue));
        if (previous)
            CHECK(clReleaseEvent(previous));
    }
    CHECK(clWaitForEvents(1, &link));
}

static void fill_on_many_queues(size_t step)
{
    cl_command_queue *made = calloc(count, sizeof(cl_command_queue));
    for (size_t i = 0; i < count; i++)
        fill_slot(made[i] = new_queue(), data, i * step);
    for (size_t i = 0; i < count; i++)
        CHECK(clFinish(made[i]));
    free(made);
}

static void pending_queues(void)
{
    fill_on_many_queues(1);
}

static void racing_queues(void)
{
    fill_on_many_queues(0);
}

static void sub_buffers(void)
{
    for (size_t i = 0; i < count; i++)
        fill_slot(queues[i % 2], sub_buffer(data, i * SLOT, SLOT), 0);
}

static void user_events(void)
{
    cl_event *gates = calloc(count, sizeof(cl_event));
    for (size_t i = 0; i < count; i++)
        fill_part(queues[0], data, 0, SLOT, gates[i] = user_event());
    for (size_t i = count; i-- > 0;)
        CHECK(clSetUserEventStatus(gates[i], CL_COMPLETE));
    free(gates);
}

static const struct {
    const char *name;
    void (*run)(void);
} loads[] = {{"threads", threads_apart},
             {"locked-threads", threads_under_lock},
             {"locked-queues", queues_under_lock},
             {"thread-waves", thread_waves},
             {"columns", columns},
             {"tiles", tiles},
             {"strided-launches", strided_launches},
             {"mappings", mappings},
             {"chained-queues", chained_queues},
             {"pending-queues", pending_queues},
             {"racing-queues", racing_queues},
             {"sub-buffers", sub_buffers},
             {"user-events", user_events}};

int main(int argc, char **argv)
{
    count = argc == 3 ? strtoul(argv[2], NULL, 10) : 0;
    for (size_t i = 0; count > 0 && i < sizeof loads / sizeof *loads; i++) {
        if (strcmp(argv[1], loads[i].name) != 0)
            continue;
        case_start(2, (char *[]){argv[0], (char[]){"fixed"}});
        queues[0] = case_queue(IN_ORDER);
        queues[1] = case_queue(IN_ORDER);
        data = case_buffer(count * SLOT);
        loads[i].run();
        return case_end();
    }
    fprintf(stderr, "usage: %s LOAD COUNT\n", argv[0]);
    return 2;
}
