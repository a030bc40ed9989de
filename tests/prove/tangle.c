/* tangle SEED: a correct program of random commands on in-order and out-of-order queues. Each use
 * of a buffer follows the one before in a way that the seed picks, and every result is checked.
 * With a second argument the ways are left out, so that findings name its calls. */
#include "steps.h"

#include <semaphore.h>

enum { QUEUES = 3, BUFFERS = 3, COMMANDS = 40 };

struct slot {
    cl_mem buffer;
    char value;
    cl_command_queue queue; /* of its latest use */
    cl_event used;
};

static unsigned seed;
static bool is_careless;
static cl_command_queue queues[QUEUES];
static struct slot slots[BUFFERS];
static char blocks[COMMANDS][SIZE], expected[COMMANDS];
static sem_t completed;

static unsigned draw(unsigned count)
{
    return (unsigned)rand_r(&seed) % count;
}

static cl_command_queue new_queue(void)
{
    cl_int status;
    cl_command_queue queue =
        clCreateCommandQueue(context, device, draw(3) ? OUT_OF_ORDER : IN_ORDER, &status);
    CHECK(status);
    return queue;
}

static void CL_CALLBACK post(cl_event event, cl_int status, void *unused)
{
    (void)event, (void)status, (void)unused;
    sem_post(&completed);
}

/* Gives the event that the next use must wait for, unless the host or a barrier has seen to that.
 */
static cl_event follow(const struct slot *slot, cl_command_queue queue)
{
    unsigned way = draw(8);
    if (!slot->used || is_careless)
        return NULL;
    if (!slot->queue)
        return slot->used;
    cl_event event = way == 0 ? marker(slot->queue, NULL) : way == 1 ? slot->used : NULL;
    CHECK(clFlush(slot->queue));
    if (way == 2) {
        CHECK(clFinish(slot->queue));
    } else if (way == 3) {
        CHECK(clWaitForEvents(1, &slot->used));
    } else if (way == 4) {
        while (status_of(slot->used) != CL_COMPLETE)
            usleep(2000);
    } else if (way == 5) {
        CHECK(clSetEventCallback(slot->used, CL_COMPLETE, post, NULL) || sem_wait(&completed));
    } else if (way > 5) {
        bool is_listless = way == 6 && queue == slot->queue;
        CHECK(clEnqueueBarrierWithWaitList(queue, !is_listless, is_listless ? NULL : &slot->used,
                                           NULL));
    }
    return event;
}

static cl_event look(cl_command_queue queue, const struct slot *slot, cl_event after, char *seen)
{
    cl_event done;
    char *view = clEnqueueMapBuffer(queue, slot->buffer, CL_TRUE, CL_MAP_READ, 0, SIZE,
                                    AFTER(after), NULL, NULL);
    CHECK(!view);
    *seen = *view;
    CHECK(clEnqueueUnmapMemObject(queue, slot->buffer, view, 0, NULL, &done));
    return done;
}

/* The contents move to a new buffer, and the old one is released at once. */
static cl_event move(cl_command_queue queue, struct slot *slot, cl_event after)
{
    cl_mem old = slot->buffer;
    slot->buffer = case_buffer(SIZE);
    cl_event done = copy(queue, old, slot->buffer, after);
    CHECK(clReleaseMemObject(old));
    return done;
}

static void use(struct slot *slot, cl_command_queue queue, int number)
{
    cl_event after = follow(slot, queue), done;
    char *block = blocks[number];
    unsigned kind = draw(6);
    if (kind < 2)
        memset(block, slot->value = (char)(number + 1), SIZE);
    if (kind == 0)
        CHECK(clEnqueueFillBuffer(queue, slot->buffer, block, 1, 0, SIZE, AFTER(after), &done));
    else if (kind == 1)
        CHECK(clEnqueueWriteBuffer(queue, slot->buffer, CL_FALSE, 0, SIZE, block, AFTER(after),
                                   &done));
    else if (kind < 4)
        CHECK(clEnqueueReadBuffer(queue, slot->buffer, kind == 2, 0, SIZE, block, AFTER(after),
                                  &done));
    else
        done = kind == 4 ? look(queue, slot, after, block) : move(queue, slot, after);
    expected[number] = (char)(kind == 5 ? 0 : slot->value);
    slot->queue = queue;
    slot->used = done;
}

static void replace_queue(cl_command_queue *queue)
{
    for (struct slot *slot = slots; slot < slots + BUFFERS; slot++)
        slot->queue = slot->queue == *queue ? NULL : slot->queue;
    CHECK(is_careless ? clFinish(*queue) : clReleaseCommandQueue(*queue));
    *queue = new_queue();
}

int main(int count, char **arguments)
{
    case_start(2, (char *[]){arguments[0], (char[]){"fixed"}});
    seed = (unsigned)strtoul(arguments[1], NULL, 10);
    is_careless = count > 2;
    CHECK(sem_init(&completed, 0, 0));
    for (int i = 0; i < QUEUES; i++)
        queues[i] = new_queue();
    for (int i = 0; i < BUFFERS; i++)
        slots[i].buffer = case_buffer(SIZE);
    for (int number = 0; number < COMMANDS; number++) {
        struct slot *slot = &slots[draw(BUFFERS)];
        use(slot, queues[draw(QUEUES)], number);
        if (draw(16) == 0)
            replace_queue(&queues[draw(QUEUES)]);
    }
    for (int i = 0; i < QUEUES; i++)
        CHECK(clFinish(queues[i]));
    for (int i = 0; i < BUFFERS; i++)
        CHECK(slots[i].used && !slots[i].queue && clWaitForEvents(1, &slots[i].used));
    for (int number = 0; number < COMMANDS; number++)
        CHECK(!is_careless && blocks[number][0] != expected[number]);
    return 0;
}
