#include "kernel/execute/client/child.h"

#include "kernel/compile/tools.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WATCH_MILLISECONDS = 50, MAX_IDLE_MEMORY = 1 << 30, FIRST_FREE_DESCRIPTOR = 10 };

static const char install_again[] = "install clrace again";

/* Above the numbers that the child's descriptors take. */
static int move_up(int descriptor)
{
    int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, FIRST_FREE_DESCRIPTOR);
    close(descriptor);
    return moved;
}

static int spawn(struct execute_child *child, char *path, int socket)
{
    const char *libraries = getenv("LD_LIBRARY_PATH");
    char *environment[] = {libraries ? alloc_format("LD_LIBRARY_PATH=%s", libraries) : NULL, NULL};
    char version[] = CLRACE_VERSION;
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, socket, EXECUTE_SOCKET);
    posix_spawn_file_actions_adddup2(&files, child->storage_file, EXECUTE_STORAGE_FILE);
    for (int standard = STDIN_FILENO; standard <= STDERR_FILENO; standard++)
        posix_spawn_file_actions_addopen(&files, standard, "/dev/null", O_RDWR, 0);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID); /* Ctrl-C is for the program */
    int error = posix_spawn(&child->process, path, &files, &attributes,
                            (char *[]){path, version, NULL}, environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    free(*environment);
    return error;
}

bool child_start(struct execute_child *child, struct obstacle *obstacle)
{
    char *path = tools_path("clrace-execute");
    if (!path)
        return obstacle_set(obstacle, install_again, "clrace-execute is not installed");
    int ends[2] = {-1, -1};
    int error = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0 ? 0 : errno;
    *child = (struct execute_child){.socket = ends[0],
                                    .storage_file = move_up(memfd_create("storages", MFD_CLOEXEC))};
    ends[1] = move_up(ends[1]);
    error = error ? error : spawn(child, path, ends[1]);
    close(ends[1]);
    free(path);
    if (!error)
        return true;
    close(child->socket);
    close(child->storage_file);
    *child = (struct execute_child){0};
    return obstacle_set(obstacle, "raise the limits on processes and open files",
                        "clrace-execute could not be started (%s)", strerror(error));
}

/* Gives the status with which it ended. */
static int end(struct execute_child *child)
{
    int status = 0;
    kill(child->process, SIGKILL);
    while (waitpid(child->process, &status, 0) < 0 && errno == EINTR)
        continue;
    if (child->storages)
        munmap(child->storages, child->mapped_size);
    close(child->socket);
    close(child->storage_file);
    *child = (struct execute_child){0};
    return status;
}

void child_stop(struct execute_child *child)
{
    if (child->process)
        end(child);
}

static uint64_t memory_in_use(const struct execute_child *child)
{
    char path[64], text[128] = "", *resident;
    snprintf(path, sizeof path, "/proc/%d/statm", (int)child->process);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    bool is_read = read(file, text, sizeof text - 1) > 0;
    close(file);
    resident = is_read ? strchr(text, ' ') : NULL;
    return resident ? (uint64_t)strtoull(resident, NULL, 10) * (uint64_t)getpagesize() : 0;
}

static double seconds_used(const struct execute_child *child)
{
    clockid_t clock;
    struct timespec used = {0};
    if (clock_getcpuclockid(child->process, &clock) == 0)
        clock_gettime(clock, &used);
    return (double)used.tv_sec + (double)used.tv_nsec / 1e9;
}

bool child_is_worn(const struct execute_child *child)
{
    return memory_in_use(child) > MAX_IDLE_MEMORY + child->mapped_size;
}

static bool map_file(struct execute_child *child, uint64_t size)
{
    if (size <= child->mapped_size)
        return true;
    if (child->storages)
        munmap(child->storages, child->mapped_size);
    void *bytes = ftruncate(child->storage_file, (off_t)size) == 0
                      ? mmap(NULL, size, PROT_READ, MAP_SHARED, child->storage_file, 0)
                      : MAP_FAILED;
    child->storages = bytes == MAP_FAILED ? NULL : bytes;
    child->mapped_size = child->storages ? size : 0;
    return child->storages;
}

static bool write_storage(int file, const struct execute_storage *storage, uint64_t start)
{
    if (!storage->bytes && storage->size)
        return fallocate(file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)start,
                         (off_t)storage->size) == 0;
    for (uint64_t done = 0; done < storage->size;) {
        ssize_t size = pwrite(file, (const char *)storage->bytes + done, storage->size - done,
                              (off_t)(start + done));
        if (size <= 0 && errno != EINTR)
            return false;
        done += size > 0 ? (uint64_t)size : 0;
    }
    return true;
}

static bool fill_storages(struct execute_child *child, const struct execute_launch *launch)
{
    uint64_t size = 0, start = 0;
    for (size_t i = 0; i < launch->storage_count; i++) {
        if (launch->storages[i].size > launch->limits.memory || size > launch->limits.memory)
            return false;
        size = messages_storage_end(size, &launch->storages[i]);
    }
    if (size > launch->limits.memory || !map_file(child, size + 1))
        return false;
    for (size_t i = 0; i < launch->storage_count; i++) {
        if (!write_storage(child->storage_file, &launch->storages[i], start))
            return false;
        start = messages_storage_end(start, &launch->storages[i]);
    }
    return true;
}

static enum child_outcome over_memory(struct execute_child *child,
                                      const struct execute_limits *limits,
                                      struct obstacle *obstacle)
{
    child_stop(child);
    obstacle_set(obstacle, "check a smaller launch",
                 "checking the launch takes over %" PRIu64 " MiB of memory", limits->memory >> 20);
    return CHILD_OVER_LIMIT;
}

static enum child_outcome explain_end(struct execute_child *child,
                                      const struct execute_limits *limits,
                                      struct obstacle *obstacle)
{
    int status = end(child);
    if ((WIFEXITED(status) && WEXITSTATUS(status) == EXECUTE_OUT_OF_MEMORY) ||
        (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL))
        return over_memory(child, limits, obstacle);
    if (WIFEXITED(status) && WEXITSTATUS(status) >= EXECUTE_OTHER_RELEASE)
        obstacle_set(obstacle, install_again,
                     "clrace-execute is of another release, or lacks its LLVM");
    else
        obstacle_set(obstacle, "check this kernel by other means, such as Oclgrind",
                     "clrace-execute crashed on the kernel");
    return CHILD_FAILED;
}

static enum child_outcome await_reply(struct execute_child *child,
                                      const struct execute_limits *limits, double deadline,
                                      struct wire *reply, struct obstacle *obstacle)
{
    while (poll(&(struct pollfd){child->socket, POLLIN, 0}, 1, WATCH_MILLISECONDS) <= 0) {
        if (memory_in_use(child) > limits->memory)
            return over_memory(child, limits, obstacle);
        if (seconds_used(child) > deadline) {
            child_stop(child);
            obstacle_set(obstacle, "check a smaller launch",
                         "checking the launch takes over %" PRIu32 " s of processor time",
                         limits->seconds);
            return CHILD_OVER_LIMIT;
        }
    }
    return wire_receive(reply, child->socket) ? CHILD_REPLIED
                                              : explain_end(child, limits, obstacle);
}

enum child_outcome child_ask(struct execute_child *child, struct execute_request *request,
                             struct wire *reply, struct obstacle *obstacle)
{
    const struct execute_limits *limits = &request->launch.limits;
    double deadline = seconds_used(child) + limits->seconds;
    struct wire message = {0};
    messages_request(&message, request);
    enum child_outcome outcome;
    do {
        outcome = !fill_storages(child, &request->launch) ? over_memory(child, limits, obstacle)
                  : !wire_send(&message, child->socket)
                      ? explain_end(child, limits, obstacle)
                      : await_reply(child, limits, deadline, reply, obstacle);
        ARRAY_FREE(&message.bytes);
    } while (outcome == CHILD_REPLIED && !reply->bytes.count);
    return outcome;
}
