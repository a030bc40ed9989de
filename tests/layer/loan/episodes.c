/* episodes racy|fixed SEED COUNT MEANS: a random program of episodes, in each of which some host
 * memory is in the device's hands while the program does allowed things around it. It prints a
 * checksum of all that it has read. When racy, each episode also makes one forbidden access where
 * MEANS can see it, and prints the rule and the line. */
#include "steps.h"

#include <semaphore.h>
#include <signal.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/wait.h>

enum { PAGE = 4096, LARGEST = 40 * PAGE, MARGIN = 64, ROOM = LARGEST + 2 * PAGE, GAP = 24 };

struct episode {
    char *bytes; /* MARGIN bytes on each side are the program's own, unless it is the driver's memory */
    size_t size, row_size; /* rows lie GAP bytes apart */
    bool is_drivers, is_wrapped, may_load, is_hashed;
    const char *rule;
    cl_command_queue queue;
    cl_event gate, done;
};

static uint64_t random_state, checksum;
static const char *means;
static cl_command_queue queues[2], other_queue;
static cl_mem buffer, spare;
static sem_t has_ended;
static int sink;
static volatile char *own_page;

static size_t pick(size_t limit)
{
    random_state = random_state * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(random_state >> 33) % limit;
}

static void sum(const volatile char *bytes, size_t size)
{
    for (size_t i = 0; i<size; i += size> 512 ? 61 : 1)
        checksum = checksum * 31 + (unsigned char)bytes[i];
}

static bool means_is(const char *name)
{
    return strcmp(means, name) == 0;
}

static size_t span_of(const struct episode *episode)
{
    return episode->size + (episode->size / episode->row_size - 1) * GAP;
}

/* What a correct program may do meanwhile. */

static void *use_neighbours(void *argument)
{
    const struct episode *episode = argument;
    if (episode->is_drivers)
        return NULL;
    char *before = episode->bytes - MARGIN, *after = episode->bytes + span_of(episode);
    memset(before, 'b', MARGIN - 1);
    episode->bytes[-1] = 0;
    memset(after, 'a', MARGIN);
    checksum += strlen(before + pick(MARGIN)) + (size_t)pwrite(sink, after, MARGIN, 0);
    checksum += memcmp(before + MARGIN - 3, "bb", 3) == 0;
    for (size_t row = 1; row < episode->size / episode->row_size; row++)
        memset(episode->bytes + row * (episode->row_size + GAP) - GAP, 'g', GAP);
    return NULL;
}

static void open_own_page(int number)
{
    (void)number;
    /* NOLINTNEXTLINE(bugprone-signal-handler): a bare system call, as collectors make it */
    checksum += mprotect((void *)own_page, PAGE, PROT_READ) == 0;
}

static void fault_on_purpose(void)
{
    CHECK(mprotect((void *)own_page, PAGE, PROT_NONE));
    void (*earlier)(int) = signal(SIGSEGV, open_own_page);
    sum(own_page, 1);
    checksum += signal(SIGSEGV, earlier) == open_own_page;
}

/* The child has the memory to itself. */
static void use_in_child(const struct episode *episode)
{
    pid_t child = fork();
    if (child == 0)
        _exit(pread(sink, episode->bytes, episode->row_size, 0) >= 0 && (episode->bytes[episode->row_size / 2] = 1) ? 7 : 8);
    int status;
    CHECK(waitpid(child, &status, 0) != child);
    checksum += (unsigned)status;
}

static void pass_the_time(struct episode *episode)
{
    for (size_t count = pick(4); count > 0; count--) {
        size_t choice = pick(24);
        if (choice < 8)
            use_neighbours(episode);
        else if (choice < 12)
            CHECK(pthread_join(start_thread(use_neighbours, episode), NULL));
        else if (choice < 15)
            fault_on_purpose();
        else if (choice < 16 && !episode->is_drivers)
            use_in_child(episode);
        else if (choice < 20)
            fill_and_finish(other_queue, spare);
        else if (episode->may_load)
            checksum += (size_t)pwrite(sink, episode->bytes, episode->row_size, 0) + (size_t)episode->bytes[0];
    }
}

/* What it may not. */

#define OFFEND(statement)                           \
    do {                                            \
        printf("%s %d\n", episode->rule, __LINE__); \
        statement;                                  \
    } while (0)

static void *offend(void *argument)
{
    const struct episode *episode = argument;
    volatile char *byte = episode->bytes + (means_is("pages") ? PAGE + pick(episode->row_size - 2 * PAGE) : 0);
    char copy[2] = {0};
    volatile size_t length = 1;
    switch (pick(episode->may_load ? 3 : 6)) {
    case 0:
        OFFEND(*byte = 1);
        break;
    case 1:
        OFFEND(memcpy((char *)byte, copy, length));
        break;
    case 2:
        OFFEND(CHECK(pread(sink, (char *)byte, 1, 0) != 1));
        break;
    case 3:
        OFFEND(copy[0] = *byte);
        break;
    case 4:
        OFFEND(memcpy(copy, (char *)byte, length));
        break;
    default:
        OFFEND(CHECK(pwrite(sink, (char *)byte, 1, 0) != 1));
    }
    return NULL;
}

static void meanwhile(struct episode *episode)
{
    pass_the_time(episode);
    /* Much of that opens a wrapped array until the next wait, and so does a new thread. */
    if (episode->is_wrapped)
        fill_and_finish(other_queue, spare);
    if (!racy || (means_is("hashes") && !episode->is_hashed))
        return;
    if (means_is("hashes")) {
        printf("%s unknown\n", episode->rule);
        episode->bytes[pick(episode->row_size)] ^= 1;
    } else if (pick(4) || episode->is_wrapped) {
        offend(episode);
    } else {
        CHECK(pthread_join(start_thread(offend, episode), NULL));
    }
}

/* The ways to learn that a command has ended. */

static void CL_CALLBACK tell(cl_event event, cl_int status, void *semaphore)
{
    (void)event, (void)status;
    sem_post(semaphore);
}

static void *wait_for(void *event)
{
    CHECK(clWaitForEvents(1, event));
    return NULL;
}

static void await_end(struct episode *episode)
{
    if (episode->gate) {
        CHECK(clSetUserEventStatus(episode->gate, CL_COMPLETE));
        CHECK(clReleaseEvent(episode->gate));
    }
    CHECK(clFlush(episode->queue));
    switch (pick(6)) {
    case 0:
        CHECK(clFinish(episode->queue));
        break;
    case 1:
        wait_for(&episode->done);
        break;
    case 2:
        CHECK(pthread_join(start_thread(wait_for, &episode->done), NULL));
        break;
    case 3:
        while (status_of(episode->done) != CL_COMPLETE)
            usleep(50);
        break;
    case 4:
        blocking_read(other_queue, spare, episode->done);
        break;
    default:
        CHECK(clSetEventCallback(episode->done, CL_COMPLETE, tell, &has_ended));
        CHECK(sem_wait(&has_ended));
    }
}

/* The episodes. */

static void lend(struct episode *episode)
{
    bool writes = episode->may_load = pick(2);
    size_t rows = episode->size / episode->row_size, pitch = episode->row_size + GAP;
    const size_t *extent = AT(episode->row_size, rows, 1);
    episode->rule = "host-memory-race";
    episode->gate = pick(3) ? NULL : user_event();
    cl_command_queue queue = episode->queue;
    if (rows > 1 && writes)
        CHECK(clEnqueueWriteBufferRect(queue, buffer, CL_FALSE, AT(0), AT(0), extent, 0, 0, pitch, 0, episode->bytes,
                                       AFTER(episode->gate), &episode->done));
    else if (rows > 1)
        CHECK(clEnqueueReadBufferRect(queue, buffer, CL_FALSE, AT(0), AT(0), extent, 0, 0, pitch, 0, episode->bytes,
                                      AFTER(episode->gate), &episode->done));
    else if (writes)
        CHECK(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, episode->size, episode->bytes, AFTER(episode->gate),
                                   &episode->done));
    else
        CHECK(
            clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, episode->size, episode->bytes, AFTER(episode->gate), &episode->done));
    meanwhile(episode);
    await_end(episode);
    sum(episode->bytes, span_of(episode));
    memset(episode->bytes, (int)pick(256), span_of(episode));
}

static void map(struct episode *episode)
{
    size_t stage = pick(3);
    cl_int status;
    episode->is_drivers = true;
    episode->is_hashed = false;
    episode->bytes = clEnqueueMapBuffer(episode->queue, buffer, CL_FALSE, CL_MAP_READ, 4 * pick(PAGE / 4), episode->size, 0, NULL,
                                        &episode->done, &status);
    CHECK(status);
    if (stage == 0)
        meanwhile(episode);
    await_end(episode);
    sum(episode->bytes, episode->size);
    episode->is_hashed = episode->may_load = stage == 1;
    if (stage == 1)
        meanwhile(episode);
    unmap(episode->queue, buffer, episode->bytes);
    if (stage == 2)
        meanwhile(episode);
}

static void share_coarsely(struct episode *episode)
{
    episode->is_drivers = true;
    episode->is_hashed = false;
    episode->bytes = coarse_svm(episode->size);
    episode->done = fill_svm(episode->queue, episode->bytes, episode->size, NULL);
    meanwhile(episode);
    await_end(episode);
    CHECK(clEnqueueSVMMap(episode->queue, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, episode->bytes, episode->size, 0, NULL, NULL));
    sum(episode->bytes, episode->size);
    memset(episode->bytes, 3, episode->size);
    CHECK(clEnqueueSVMUnmap(episode->queue, episode->bytes, 0, NULL, NULL));
    CHECK(clFinish(episode->queue));
    clSVMFree(context, episode->bytes);
}

static void wrap(struct episode *episode)
{
    episode->is_hashed = false;
    episode->is_wrapped = true;
    cl_mem wrapper = buffer_with(CL_MEM_USE_HOST_PTR, episode->size, episode->bytes);
    sum(episode->bytes, episode->size);
    episode->done = fill_part(episode->queue, wrapper, 0, episode->size, NULL);
    await_end(episode);
    meanwhile(episode);
    void *view = blocking_map(episode->queue, wrapper, CL_MAP_READ | CL_MAP_WRITE, 0, episode->size);
    sum(episode->bytes, episode->size);
    unmap(episode->queue, wrapper, view);
    CHECK(clFinish(episode->queue));
    CHECK(clReleaseMemObject(wrapper));
    memset(episode->bytes, 5, episode->size);
}

static void play_episode(void)
{
    static char in_static[ROOM + MARGIN];
    char on_stack[ROOM + MARGIN], *on_heap = malloc(ROOM + MARGIN);
    size_t kind = pick(6), place = pick(kind == 0 ? 2 : 3);
    char *room = place == 0 ? in_static : place == 1 ? on_heap : on_stack;
    memset(room, 'r', ROOM + MARGIN);
    size_t rows = kind > 2 && !pick(3) ? 2 + pick(3) : 1, least = means_is("pages") ? 3 * PAGE : means_is("hashes") ? MARGIN : 4;
    size_t row_size = least + 4 * pick(pick(2) ? 8 : (LARGEST / rows - GAP - least) / 4);
    struct episode episode = {.bytes = room + MARGIN + pick(PAGE),
                              .size = rows * row_size,
                              .row_size = row_size,
                              .is_hashed = room != on_stack,
                              .rule = "mapped-access",
                              .queue = queues[pick(2)]};
    (kind == 0 ? wrap : kind == 1 ? share_coarsely : kind == 2 ? map : lend)(&episode);
    CHECK(clFinish(episode.queue));
    free(on_heap);
}

int main(int argc, char **argv)
{
    CHECK(argc != 5);
    case_start(2, argv);
    random_state = strtoull(argv[2], NULL, 10);
    means = argv[4];
    queues[0] = case_queue(IN_ORDER);
    queues[1] = case_queue(OUT_OF_ORDER);
    other_queue = case_queue(IN_ORDER);
    buffer = case_buffer(ROOM);
    spare = case_buffer(SIZE);
    CHECK(sem_init(&has_ended, 0, 0));
    sink = fileno(tmpfile());
    CHECK(write(sink, "x", 1) != 1);
    own_page = mmap(NULL, PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (long left = strtol(argv[3], NULL, 10); left > 0; left--)
        play_episode();
    if (!racy)
        printf("%llx\n", (unsigned long long)checksum);
    return 0;
}
