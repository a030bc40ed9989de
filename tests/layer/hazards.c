/* Correct programs that a careless layer would crash, hang or make grow. */
#include "faults.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/wait.h>
#include <unistd.h>

static long mapped_pages(void)
{
    char text[64] = "";
    FILE *sizes = fopen("/proc/self/statm", "re");
    REQUIRE(sizes && fgets(text, sizeof text, sizes));
    fclose(sizes);
    return strtol(text, NULL, 10);
}

static void *lock_once(void *mutex)
{
    pthread_mutex_lock(mutex);
    pthread_mutex_unlock(mutex);
    return NULL;
}

/* The C library starts such threads itself, for timers and asynchronous input. */
static void unseen_threads(struct rig *rig)
{
    (void)rig;
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    __typeof__(pthread_create) *create = dlsym(dlopen("libc.so.6", RTLD_NOW), "pthread_create");
    if (!create)
        abort();
    long before = 0;
    for (int i = 0; i < 300; i++) {
        pthread_t thread;
        REQUIRE(create(&thread, NULL, lock_once, &mutex) == 0);
        REQUIRE(pthread_join(thread, NULL) == 0);
        before = before ? before : mapped_pages();
    }
    REQUIRE((mapped_pages() - before) * getpagesize() < 4 << 20);
}

enum { CREATORS = 4, HELPERS_EACH = 2500 };

static atomic_int helpers_done;

static void *help(void *rig)
{
    rig_finish(rig, 1);
    helpers_done++;
    return NULL;
}

/* Nobody reads the id of a detached thread, so programs let all creators share one variable. */
static void *create_helpers(void *rig)
{
    static pthread_t ignored;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    for (int i = 0; i < HELPERS_EACH; i++)
        REQUIRE(pthread_create(&ignored, &attributes, help, rig) == 0);
    pthread_attr_destroy(&attributes);
    return NULL;
}

static void shared_id(struct rig *rig)
{
    pthread_t creators[CREATORS];
    for (int i = 0; i < CREATORS; i++)
        REQUIRE(pthread_create(&creators[i], NULL, create_helpers, rig) == 0);
    for (int i = 0; i < CREATORS; i++)
        REQUIRE(pthread_join(creators[i], NULL) == 0);
    while (helpers_done < CREATORS * HELPERS_EACH)
        usleep(1000);
}

static atomic_bool is_over;

static void *set_until_over(void *unused)
{
    while (!is_over)
        clSetKernelArg(NULL, 0, 0, NULL);
    return unused;
}

static int stop_at_once(struct dl_phdr_info *module, size_t size, void *unused)
{
    (void)module, (void)size, (void)unused;
    return 1;
}

/* The child needs the lock on the list of modules, as any dlopen does. */
static void forks_among_calls(struct rig *rig)
{
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, set_until_over, rig) == 0);
    for (int i = 0; i < 100; i++) {
        pid_t child = fork();
        if (!child) {
            alarm(20);
            _exit(!dl_iterate_phdr(stop_at_once, NULL));
        }
        int status = -1;
        REQUIRE(waitpid(child, &status, 0) == child && status == 0);
    }
    is_over = true;
    REQUIRE(pthread_join(thread, NULL) == 0);
}

/* The loader follows the queue alone, and the driver refuses the call before it follows the image.
 */
static void wild_image(struct rig *rig)
{
    (void)rig;
    char pixel[16];
    const size_t origin[3] = {0}, extent[3] = {1, 1, 1};
    REQUIRE(clEnqueueReadImage(NULL, (cl_mem)16, CL_TRUE, origin, extent, 0, 0, pixel, 0, NULL,
                               NULL) == CL_INVALID_COMMAND_QUEUE);
}

const struct fault hazard_faults[] = {{"unseen-threads", unseen_threads},
                                      {"forks-among-calls", forks_among_calls},
                                      {"shared-id", shared_id},
                                      {"wild-image", wild_image},
                                      {0}};
