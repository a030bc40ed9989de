/* Hazards between threads. Some differ from run to run as timing could make them. */
#include "hazards.h"

#include <semaphore.h>

enum { JOBS = 3 };

static cl_kernel kernel;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_int stage, taken;
static atomic_bool is_done[JOBS];
static long run;
static cl_mem buffers[JOBS];

static pthread_t start(void *(*body)(void *), void *argument)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, body, argument));
    return thread;
}

static void await(int wanted)
{
    while (stage < wanted)
        usleep(2000);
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
    pthread_t thread = start(set_later, NULL);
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
    pthread_t thread = start(intrude, NULL);
    LOCKED(set_value(1));
    if (number_of_run() == 0) {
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

static void *intrude_often(void *unused)
{
    for (int round = 0; round < 2; round++) {
        if (run == 0)
            await(1 + 2 * round);
        pthread_mutex_lock(&lock);
        taken = 1;
        set_value(2);
        pthread_mutex_unlock(&lock);
        stage = 2;
        LOCKED(launch());
    }
    return unused;
}

/* The same, but in further runs the other thread has the lock first. */
static bool early_intruder(void)
{
    run = number_of_run();
    make_kernel();
    pthread_t thread = start(intrude_often, NULL);
    while (run > 0 && !taken)
        usleep(2000);
    LOCKED(set_value(1));
    if (run == 0) {
        stage = 1;
        await(2);
    }
    LOCKED(launch());
    stage = 3;
    return pthread_join(thread, NULL) == 0;
}

static void *produce(void *count)
{
    for (int job = 0; job < (intptr_t)count; job++) {
        fill(first, buffers[job], 7);
        CHECK(clFinish(first));
        stage = job + 1;
    }
    return NULL;
}

static pthread_t start_producer(intptr_t count)
{
    for (int job = 0; job < count; job++)
        buffers[job] = case_buffer(SIZE);
    return start(produce, (void *)count);
}

/* The second hand-over rests on a sleep, which is far longer than the first run suggests. */
static bool slower_later(void)
{
    run = number_of_run();
    pthread_t thread = start_producer(2);
    bool is_right = true;
    for (int job = 0; job < 2; job++) {
        if (job == 0 || run == 0)
            await(job + 1);
        else
            usleep(1500000);
        is_right &= first_byte(second, buffers[job]) == 7;
    }
    return pthread_join(thread, NULL) == 0 && is_right;
}

/* The last hand-over rests on a sleep, and a wrong result ends the program at once. */
static bool quits_when_wrong(void)
{
    run = number_of_run();
    pthread_t thread = start_producer(2);
    for (int job = 0; job < 2; job++) {
        if (job == 0 || run == 0)
            await(job + 1);
        else
            usleep(PAUSE_US);
        if (first_byte(second, buffers[job]) != 7)
            _exit(1);
    }
    return pthread_join(thread, NULL) == 0;
}

static void *work_if_dealt(void *number)
{
    if ((intptr_t)number != (run > 0))
        return NULL;
    fill(first, data, 7);
    CHECK(racy ? clFlush(first) : clFinish(first));
    usleep(PAUSE_US);
    stage = 1;
    return NULL;
}

/* The job goes to another worker than in the first run. */
static bool dealt_anew(void)
{
    run = number_of_run();
    pthread_t workers[] = {start(work_if_dealt, NULL), start(work_if_dealt, (void *)1)};
    await(1);
    bool is_right = first_byte(second, data) == 7;
    return !pthread_join(workers[0], NULL) && !pthread_join(workers[1], NULL) && is_right;
}

static void *take_jobs(void *queue)
{
    for (int job; (job = taken++) < JOBS;) {
        fill(queue, buffers[job], 7);
        if (racy && job == JOBS - 1)
            is_done[job] = true;
        CHECK(clFinish(queue));
        is_done[job] = true;
        stage++;
    }
    return NULL;
}

/* The last job is called done too early, and a worker that is delayed never gets it. */
static bool one_bad_job(void)
{
    run = number_of_run();
    for (int job = 0; job < JOBS; job++)
        buffers[job] = case_buffer(SIZE);
    pthread_t workers[] = {start(take_jobs, first), start(take_jobs, case_queue(0))};
    if (run == 0)
        await(JOBS);
    for (int job = 0; job < JOBS; job++) {
        while (!is_done[job])
            usleep(2000);
        first_byte(second, buffers[job]);
    }
    return !pthread_join(workers[0], NULL) && !pthread_join(workers[1], NULL);
}

static void *fill_and_post(void *semaphore)
{
    fill(first, data, 7);
    CHECK(clFinish(first));
    stage = 1;
    sem_post(semaphore);
    return NULL;
}

/* Correct, as with a future: the trace shows the order only if the reader has to wait. */
static bool seen_if_late(void)
{
    static sem_t filled;
    CHECK(sem_init(&filled, 0, 0));
    pthread_t thread = start(fill_and_post, &filled);
    if (number_of_run() == 0)
        await(1);
    CHECK(!stage && sem_wait(&filled));
    bool is_right = first_byte(second, data) == 7;
    return pthread_join(thread, NULL) == 0 && is_right;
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
    pthread_t thread = start(open_gate, gate);
    CHECK(clWaitForEvents(1, &gate));
    return pthread_join(thread, NULL) == 0;
}

int main(int count, char **arguments)
{
    static const struct hazard hazards[] = {{"shared_kernel", shared_kernel},
                                            {"clobber", clobber},
                                            {"early_intruder", early_intruder},
                                            {"slower_later", slower_later},
                                            {"quits_when_wrong", quits_when_wrong},

                                            {"dealt_anew", dealt_anew},
                                            {"one_bad_job", one_bad_job},
                                            {"seen_if_late", seen_if_late},
                                            {"stuck", stuck},
                                            {0}};
    return run_hazards(count, arguments, hazards);
}
