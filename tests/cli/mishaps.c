/* Takes each argument as a step that may cost the recording, and then races. */
#include "case.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>

enum { NOBODY = 65534, CALLS = 3000, FEW_DESCRIPTORS = 64 };

static cl_command_queue first, second;
static cl_mem buffer;

static void fill(cl_command_queue queue)
{
    CHECK(clEnqueueFillBuffer(queue, buffer, "", 1, 0, 64, 0, NULL, NULL));
}

/* Enough for the trace to grow. */
static void work(void)
{
    if (!first) {
        case_start(2, (char *[]){program_invocation_name, (char[]){"racy"}});
        first = case_queue(0);
        second = case_queue(0);
        buffer = case_buffer(64);
    }
    for (int i = 0; i < CALLS; i++) {
        fill(first);
        CHECK(clFinish(first));
    }
}

static void change_user(void)
{
    CHECK(setuid(NOBODY));
}

static void change_root(void)
{
    CHECK(mkdir("jail", 0700) || chroot("jail") || chdir("/"));
}

static void close_descriptors(void)
{
    closefrom(3);
}

static void exhaust_descriptors(void)
{
    CHECK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){FEW_DESCRIPTORS, FEW_DESCRIPTORS}));
    while (dup(0) >= 0)
        continue;
    work();
    for (int file = 0; file < FEW_DESCRIPTORS; file++)
        CHECK(fcntl(file, F_GETFD) < 0);
}

static void limit_files(void)
{
    CHECK(setrlimit(RLIMIT_FSIZE, &(struct rlimit){50000, 50000}));
}

static void reuse_stderr(void)
{
    close(STDERR_FILENO);
    CHECK(open("data", O_CREAT | O_WRONLY, 0600) != STDERR_FILENO);
}

/* Until standard input ends. */
static void linger(void)
{
    puts("ready");
    fflush(stdout);
    while (getchar() != EOF)
        continue;
}

int main(int count, char **arguments)
{
    static const struct {
        const char *name;
        void (*take)(void);
    } steps[] = {{"work", work},
                 {"setuid", change_user},
                 {"chroot", change_root},
                 {"close", close_descriptors},
                 {"exhaust", exhaust_descriptors},
                 {"limit", limit_files},
                 {"stderr", reuse_stderr},
                 {"linger", linger}};
    for (int i = 1; i < count; i++)
        for (size_t j = 0; j < sizeof steps / sizeof *steps; j++)
            if (strcmp(arguments[i], steps[j].name) == 0)
                steps[j].take();
    work();
    fill(first);
    fill(second);
    CHECK(clFinish(first) || clFinish(second));
    return 0;
}
