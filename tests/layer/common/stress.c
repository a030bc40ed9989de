/* Correct programs that work the layer hard.
 *
 *     stress fixed locks|outputs|mixed|forks */
#include "steps.h"

#include <sys/wait.h>

enum { THREADS = 4, ROUNDS = 200, LOCKS = 64, LOCKS_PER_ROUND = 500 };

static cl_kernel kernel;
static pthread_mutex_t kernel_lock = PTHREAD_MUTEX_INITIALIZER, locks[LOCKS];
static atomic_bool stops;

/* Readers reach the layer's state for this lock at the same time. */
static pthread_rwlock_t shared = PTHREAD_RWLOCK_INITIALIZER;

static void *read_shared(void *unused)
{
    pthread_rwlock_rdlock(&shared);
    pthread_rwlock_unlock(&shared);
    return unused;
}

static void take_locks(void)
{
    for (size_t i = 0; i < LOCKS_PER_ROUND; i++) {
        pthread_mutex_lock(&locks[i % LOCKS]);
        pthread_mutex_unlock(&locks[i % LOCKS]);
    }
}

static void *set_between_locks(void *unused)
{
    for (size_t round = 0; round < ROUNDS; round++) {
        take_locks();
        pthread_mutex_lock(&kernel_lock);
        set_buffer(kernel, 0, NULL);
        pthread_mutex_unlock(&kernel_lock);
    }
    return unused;
}

static void CL_CALLBACK dispose(cl_event event, cl_int status, void *staging)
{
    (void)event, (void)status;
    take_locks();
    free(staging);
}

static void *lock_briefly(void *unused)
{
    take_locks();
    CHECK(clRetainKernel(kernel) || clReleaseKernel(kernel));
    return read_shared(unused);
}

/* Shares a kernel, lends memory, frees it in callbacks, and starts threads. */
static void *do_everything(void *unused)
{
    cl_command_queue queue = case_queue(IN_ORDER);
    cl_mem buffer = case_buffer(SIZE);
    for (size_t round = 0; round < ROUNDS; round++) {
        cl_event done;
        char *staging = calloc(1, SIZE);
        CHECK(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, SIZE, staging, 0, NULL, &done));
        CHECK(clSetEventCallback(done, CL_COMPLETE, dispose, staging));
        pthread_mutex_lock(&kernel_lock);
        set_buffer(kernel, 0, buffer);
        CHECK(clReleaseEvent(launch(queue, kernel, ITEMS, NULL)));
        pthread_mutex_unlock(&kernel_lock);
        read_shared(NULL);
        if (round % 8 == 0)
            CHECK(pthread_join(start_thread(lock_briefly, NULL), NULL));
        CHECK(clFinish(queue) || clReleaseEvent(done));
    }
    return unused;
}

static void on_threads(void *(*body)(void *), void (*meanwhile)(void))
{
    pthread_t threads[THREADS];
    for (size_t i = 0; i < THREADS; i++)
        threads[i] = start_thread(body, NULL);
    if (meanwhile)
        meanwhile();
    stops = true;
    for (size_t i = 0; i < THREADS; i++)
        CHECK(pthread_join(threads[i], NULL));
}

static void write_outputs(void)
{
    static _Alignas(SIZE) char backing[SIZE];
    cl_command_queue queue = case_queue(IN_ORDER);
    set_buffer(kernel, 0, buffer_with(CL_MEM_USE_HOST_PTR, SIZE, backing));
    for (size_t round = 0; round < ROUNDS; round++) {
        /* The gate keeps the kernel from writing before the layer has looked. */
        cl_event gate = user_event();
        launch(queue, kernel, ITEMS, gate);
        CHECK(clSetUserEventStatus(gate, CL_COMPLETE) || clFinish(queue));
    }
}

static void *churn(void *unused)
{
    while (!stops) {
        CHECK(clRetainKernel(kernel) || clReleaseKernel(kernel));
        CHECK(pthread_join(start_thread(read_shared, NULL), NULL));
        read_shared(NULL);
    }
    return unused;
}

/* The other threads may be inside any of the layer's locks at the moment of the fork. */
static void fork_often(void)
{
    for (size_t round = 0; round < ROUNDS / 4; round++) {
        pid_t child = fork();
        if (child == 0)
            _exit(pthread_join(start_thread(read_shared, NULL), NULL));
        int status = 1;
        CHECK(waitpid(child, &status, 0) != child || status);
    }
}

int main(int argc, char **argv)
{
    const char *work = argv[argc - 1];
    case_start(argc - 1, argv);
    kernel = bump_kernel();
    if (strcmp(work, "locks") == 0)
        on_threads(set_between_locks, NULL);
    else if (strcmp(work, "outputs") == 0)
        write_outputs();
    else if (strcmp(work, "forks") == 0)
        on_threads(churn, fork_often);
    else
        on_threads(do_everything, NULL);
    return 0;
}
