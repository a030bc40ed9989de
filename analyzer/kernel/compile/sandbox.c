#include "kernel/compile/sandbox.h"

#include "base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_CPU_SECONDS = 60, MAX_FILE_SIZE = 256 << 20, MAX_MESSAGES = 1 << 16, CANNOT_RUN = 127 };

static void limit(__rlimit_resource_t resource, rlim_t most)
{
    struct rlimit current;
    if (getrlimit(resource, &current) == 0 && current.rlim_cur > most)
        setrlimit(resource, &(struct rlimit){most, most});
}

/* Runs between fork and exec in a process with threads, so it makes system calls only. */
static _Noreturn void become_tool(const struct sandbox_job *job, const int streams[3],
                                  char **arguments, char **environment)
{
    /* If clrace was started without a standard stream, one of these has its number. */
    int moved[3];
    for (int i = 0; i < 3; i++)
        moved[i] = fcntl(streams[i], F_DUPFD_CLOEXEC, 3);
    for (int i = 0; i < 3; i++)
        if (dup2(moved[i], i) < 0 || (!job->environment && chdir("/") != 0))
            _exit(CANNOT_RUN);
    setsid();
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    limit(RLIMIT_CORE, 0);
    limit(RLIMIT_CPU, MAX_CPU_SECONDS);
    limit(RLIMIT_DATA, job->max_memory);
    limit(RLIMIT_FSIZE, MAX_FILE_SIZE);
    execve(job->tool, arguments, environment);
    _exit(CANNOT_RUN);
}

/* Reads what the tool prints until it ends. False if its time is up first. */
static bool watch(int input, int seconds, struct text *messages)
{
    int64_t end = g_get_monotonic_time() / 1000 + seconds * 1000;
    for (int64_t left; (left = end - g_get_monotonic_time() / 1000) > 0;) {
        if (poll(&(struct pollfd){input, POLLIN, 0}, 1, (int)left) <= 0)
            continue;
        char bytes[4096];
        ssize_t size = read(input, bytes, sizeof bytes);
        if (size == 0)
            return true;
        for (ssize_t i = 0; i < size && messages->size < MAX_MESSAGES; i++)
            messages->data[messages->size++] = bytes[i];
    }
    return false;
}

enum sandbox_outcome sandbox_outcome_of(int wait_status)
{
    if (WIFSIGNALED(wait_status))
        return WTERMSIG(wait_status) == SIGKILL || WTERMSIG(wait_status) == SIGXCPU
                   ? SANDBOX_STOPPED
                   : SANDBOX_CRASHED;
    if (WEXITSTATUS(wait_status) == CANNOT_RUN)
        return SANDBOX_NO_TOOL;
    return WEXITSTATUS(wait_status) ? SANDBOX_FAILED : SANDBOX_DONE;
}

static enum sandbox_outcome finish(pid_t child, int input, int seconds, struct text *messages)
{
    if (!watch(input, seconds, messages))
        kill(-child, SIGKILL);
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    return sandbox_outcome_of(status);
}

static strings bare_environment(void)
{
    strings environment = {0};
    strings_add(&environment, "LLVM_DISABLE_SYMBOLIZATION=1");
    const char *libraries = getenv("LD_LIBRARY_PATH");
    if (libraries)
        strings_add(&environment, "LD_LIBRARY_PATH=%s", libraries);
    ARRAY_PUSH(&environment, NULL);
    return environment;
}

static enum sandbox_outcome run(const struct sandbox_job *job, int input, int output,
                                struct text *messages)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return SANDBOX_CRASHED;
    char **vector = alloc_zeroed(job->arguments->count + 2, sizeof *vector);
    vector[0] = (char *)job->tool;
    for (size_t i = 0; i < job->arguments->count; i++)
        vector[i + 1] = job->arguments->items[i];
    strings bare = bare_environment();
    pid_t child = fork();
    if (child == 0)
        become_tool(job, (int[]){input, output, ends[1]}, vector,
                    job->environment ? job->environment : bare.items);
    close(ends[1]);
    enum sandbox_outcome outcome =
        child < 0 ? SANDBOX_CRASHED : finish(child, ends[0], job->max_seconds, messages);
    close(ends[0]);
    strings_free(&bare);
    free(vector);
    return outcome;
}

struct sandbox_result sandbox_run(const struct sandbox_job *job)
{
    struct sandbox_result result = {job->tool ? SANDBOX_CRASHED : SANDBOX_NO_TOOL,
                                    .messages = {alloc_zeroed(MAX_MESSAGES + 1, 1), 0}};
    int input = memfd_create("clrace-input", MFD_CLOEXEC);
    int output = memfd_create("clrace-output", MFD_CLOEXEC);
    if (job->tool && input >= 0 && output >= 0 && text_fits_a_file(job->input.size) &&
        pwrite(input, job->input.data, job->input.size, 0) == (ssize_t)job->input.size)
        result.outcome = run(job, input, output, &result.messages);
    if (input >= 0)
        close(input);
    lseek(output, 0, SEEK_SET);
    result.output.data = files_read(output, MAX_FILE_SIZE, &result.output.size);
    if (!result.output.data)
        result.output = text_copy(NULL, 0);
    return result;
}

void sandbox_result_free(struct sandbox_result *result)
{
    free(result->output.data);
    free(result->messages.data);
}
