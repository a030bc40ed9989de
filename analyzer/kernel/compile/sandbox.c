#include "kernel/compile/sandbox.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    MAX_CPU_SECONDS = 60,
    MAX_SECONDS = 600,
    MAX_IDLE_SECONDS = 5,
    MAX_MEMORY = 1024 << 20,
    MAX_FILE_SIZE = 256 << 20,
    MAX_MESSAGES = 1 << 16,
    CANNOT_RUN = 127
};

char *sandbox_open(void)
{
    const char *parent = getenv("TMPDIR");
    char *folder = alloc_format("%s/clrace-XXXXXX", parent && *parent == '/' ? parent : "/tmp");
    if (mkdtemp(folder))
        return folder;
    free(folder);
    return NULL;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    remove(path);
    return 0;
}

void sandbox_close(char *folder)
{
    nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    free(folder);
}

/* The file must not exist. */
static bool create_file(const char *path, struct text text)
{
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (descriptor < 0)
        return false;
    bool written = !text.size || write(descriptor, text.data, text.size) == (ssize_t)text.size;
    return close(descriptor) == 0 && written;
}

bool sandbox_write(const char *folder, const char *name, struct text text)
{
    char *path = alloc_format("%s/%s", folder, name);
    int depth = 0;
    for (char *part = path + strlen(folder) + 1, *slash; depth >= 0 && (slash = strchr(part, '/'));
         part = slash + 1) {
        *slash = '\0';
        depth += !strcmp(part, "..") ? -1 : *part && strcmp(part, ".") != 0;
        if (depth > 0)
            mkdir(path, 0700);
        *slash = '/';
    }
    errno = EACCES;
    bool written = depth >= 0 && create_file(path, text);
    free(path);
    return written;
}

struct text sandbox_read(const char *folder, const char *name)
{
    char *path = alloc_format("%s/%s", folder, name);
    struct text text = text_read(path, MAX_FILE_SIZE);
    free(path);
    return text;
}

static void limit(__rlimit_resource_t resource, rlim_t most)
{
    struct rlimit current;
    if (getrlimit(resource, &current) == 0 && current.rlim_cur > most)
        setrlimit(resource, &(struct rlimit){most, most});
}

/* Runs between fork and exec in a process with threads, so it makes system calls only. */
static _Noreturn void become_tool(const char *folder, int output, char **arguments,
                                  char **environment)
{
    int nothing = open("/dev/null", O_RDONLY);
    if (nothing < 0 || chdir(folder) != 0 || dup2(output, STDOUT_FILENO) < 0 ||
        dup2(output, STDERR_FILENO) < 0 || dup2(nothing, STDIN_FILENO) < 0)
        _exit(CANNOT_RUN);
    setsid(); /* so that /dev/tty cannot be included */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    limit(RLIMIT_CORE, 0);
    limit(RLIMIT_CPU, MAX_CPU_SECONDS);
    limit(RLIMIT_DATA, MAX_MEMORY);
    limit(RLIMIT_FSIZE, MAX_FILE_SIZE);
    execve(arguments[0], arguments, environment);
    _exit(CANNOT_RUN);
}

/* Reads what the tool prints until it ends. False if it has to be stopped: one that waits for a
 * FIFO uses no processor time, and would never reach that limit. */
static bool watch(pid_t child, int input, struct text *messages)
{
    clockid_t clock;
    bool has_clock = clock_getcpuclockid(child, &clock) == 0;
    struct timespec used = {0}, before = {0};
    for (int seconds = 0, idle = 0; seconds < MAX_SECONDS && idle < MAX_IDLE_SECONDS;) {
        int ready = poll(&(struct pollfd){input, POLLIN, 0}, 1, 1000);
        if (ready > 0) {
            char bytes[4096];
            ssize_t size = read(input, bytes, sizeof bytes);
            if (size == 0)
                return true;
            for (ssize_t i = 0; i < size && messages->size < MAX_MESSAGES; i++)
                messages->data[messages->size++] = bytes[i];
        } else if (ready == 0) {
            bool is_idle = has_clock && clock_gettime(clock, &used) == 0 &&
                           used.tv_sec == before.tv_sec && used.tv_nsec == before.tv_nsec;
            idle = is_idle ? idle + 1 : 0;
            before = used;
            seconds++;
        }
    }
    return false;
}

static enum sandbox_outcome finish(pid_t child, int input, struct text *messages)
{
    if (!watch(child, input, messages))
        kill(child, SIGKILL);
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    if (WIFSIGNALED(status))
        return WTERMSIG(status) == SIGKILL || WTERMSIG(status) == SIGXCPU ? SANDBOX_STOPPED
                                                                          : SANDBOX_CRASHED;
    if (WEXITSTATUS(status) == CANNOT_RUN)
        return SANDBOX_NO_TOOL;
    return WEXITSTATUS(status) ? SANDBOX_FAILED : SANDBOX_DONE;
}

enum sandbox_outcome sandbox_run(const char *folder, const strings *arguments,
                                 struct text *messages)
{
    *messages = (struct text){alloc_zeroed(MAX_MESSAGES + 1, 1), 0};
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return SANDBOX_CRASHED;
    char **vector = alloc_zeroed(arguments->count + 1, sizeof *vector);
    memcpy(vector, arguments->items, arguments->count * sizeof *vector);
    strings environment = {0};
    strings_add(&environment, "TMPDIR=%s", folder);
    strings_add(&environment, "LLVM_DISABLE_SYMBOLIZATION=1");
    const char *libraries = getenv("LD_LIBRARY_PATH");
    if (libraries)
        strings_add(&environment, "LD_LIBRARY_PATH=%s", libraries);
    ARRAY_PUSH(&environment, NULL);
    pid_t child = fork();
    if (child == 0)
        become_tool(folder, ends[1], vector, environment.items);
    close(ends[1]);
    enum sandbox_outcome outcome = child < 0 ? SANDBOX_CRASHED : finish(child, ends[0], messages);
    close(ends[0]);
    strings_free(&environment);
    free(vector);
    return outcome;
}
