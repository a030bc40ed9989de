/* Order that runs through OpenCL itself, and what does not: the driver's locks and its threads. */
#include "scenario.h"

static cl_event events[2];
static cl_command_queue queues[2];
static cl_mem buffer;

static void poll_until_complete(cl_event event)
{
    while (status_of(event) != CL_COMPLETE)
        usleep(100);
}

#define SIGNAL                \
    SET();                    \
    events[0] = user_event(); \
    CHECK(clSetUserEventStatus(events[i], CL_COMPLETE))
#define ENQUEUE                          \
    SET();                               \
    events[i] = marker(queues[i], NULL); \
    CHECK(clFlush(queues[i]))
/* When racy, the second thread waits for a command of its own instead. */
#define THEN(wait)                           \
    if (racy) {                              \
        events[i] = marker(queues[i], NULL); \
        CHECK(clFlush(queues[i]));           \
    }                                        \
    (wait);                                  \
    SET()

HAND_OVER(user_event_wait, SIGNAL, THEN(CHECK(clWaitForEvents(1, &events[i]))))
HAND_OVER(user_event_list, SIGNAL, THEN(blocking_read(queues[1], buffer, events[i])))
HAND_OVER(event_wait, ENQUEUE, THEN(CHECK(clWaitForEvents(1, &events[i]))))
HAND_OVER(event_poll, ENQUEUE, THEN(poll_until_complete(events[i])))
HAND_OVER(event_list, ENQUEUE, THEN(blocking_read(queues[1], buffer, events[i])))
HAND_OVER(shared_queue, ENQUEUE, THEN(blocking_read(queues[i], buffer, NULL)))

static void CL_CALLBACK set_in_callback(cl_event event, cl_int status, void *unused)
{
    (void)event, (void)status, (void)unused;
    SET();
    reach(1);
}

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static void CL_CALLBACK set_and_unlock(cl_event event, cl_int status, void *unused)
{
    (void)event, (void)status, (void)unused;
    pthread_mutex_lock(&mutex);
    SET();
    pthread_mutex_unlock(&mutex);
    reach(1);
}

static void call_back(void(CL_CALLBACK *function)(cl_event, cl_int, void *))
{
    CHECK(clSetEventCallback(marker(queue, NULL), CL_COMPLETE, function, NULL));
    CHECK(clFlush(queue));
    await(1);
}

static void callback_follows_registration(void)
{
    SET();
    call_back(set_in_callback);
}

/* Even if the callback ran on this very thread. */
static void callback_precedes_only_by_lock(void)
{
    call_back(set_and_unlock);
    if (!racy)
        pthread_mutex_lock(&mutex);
    SET();
    if (!racy)
        pthread_mutex_unlock(&mutex);
    expect_if(racy, UNORDERED);
}

static const struct scenario scenarios[] = {
    SCENARIO(user_event_wait),
    SCENARIO(event_wait),
    SCENARIO(event_poll),
    SCENARIO(event_list),
    SCENARIO(shared_queue),
    SCENARIO(user_event_list),
    SCENARIO(callback_follows_registration),
    SCENARIO(callback_precedes_only_by_lock),
};

int main(int argc, char **argv)
{
    case_start(argc, argv);
    queues[0] = case_queue(IN_ORDER);
    queues[1] = case_queue(IN_ORDER);
    buffer = case_buffer(SIZE);
    return RUN_SCENARIOS(scenarios);
}
