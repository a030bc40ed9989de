#include "cli/process/input.h"

#include "base/alloc.h"
#include "cli/process/complain.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <poll.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static bool write_all(int file, const char *bytes, ssize_t size)
{
    for (ssize_t written; size > 0; bytes += written, size -= written)
        if ((written = write(file, bytes, (size_t)size)) < 0)
            return false;
    return true;
}

/* Ends with the input, or when the pipe has no reader left. A copy that is not whole gets mode 0.
 */
static _Noreturn void relay(int pipe_end, int copy)
{
    close(STDOUT_FILENO);
    close(STDERR_FILENO);
    signal(SIGTTIN, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    struct pollfd ends[] = {{.fd = STDIN_FILENO, .events = POLLIN}, {.fd = pipe_end}};
    char bytes[1 << 16];
    for (ssize_t size; poll(ends, 2, -1) > 0 && !ends[1].revents &&
                       (size = read(STDIN_FILENO, bytes, sizeof bytes)) > 0;) {
        if (!write_all(copy, bytes, size))
            fchmod(copy, 0);
        if (!write_all(pipe_end, bytes, size))
            break;
    }
    _exit(0);
}

/* As a grandchild, it is not taken for one of the program's processes. */
static bool start_relay(struct input *input)
{
    char *name = NULL;
    input->copy = g_file_open_tmp("clrace-XXXXXX", &name, NULL);
    if (input->copy >= 0)
        unlink(name);
    g_free(name);
    int ends[2], status = -1;
    if (fcntl(input->copy, F_SETFD, FD_CLOEXEC) != 0 || pipe2(ends, O_CLOEXEC) != 0)
        return false;
    sighandler_t on_child = signal(SIGCHLD, SIG_DFL);
    pid_t child = fork();
    if (child == 0) {
        close(ends[0]);
        if ((child = fork()) == 0)
            relay(ends[1], input->copy);
        _exit(child < 0);
    }
    if (child > 0)
        waitpid(child, &status, 0);
    signal(SIGCHLD, on_child);
    close(ends[1]);
    input->first = ends[0];
    return status == 0;
}

bool input_open(struct input *input)
{
    *input = (struct input){.first = STDIN_FILENO, .copy = -1};
    struct stat status;
    if (fstat(STDIN_FILENO, &status) != 0 || (S_ISCHR(status.st_mode) && !isatty(STDIN_FILENO)))
        return true;
    if (S_ISREG(status.st_mode)) {
        input->copy = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
        input->start = lseek(STDIN_FILENO, 0, SEEK_CUR);
        return true;
    }
    if (start_relay(input))
        return true;
    complain("cannot keep a copy of standard input: %s", strerror(errno));
    input_close(input);
    return false;
}

static void end_relay(struct input *input)
{
    if (input->first != STDIN_FILENO)
        close(input->first);
    input->first = STDIN_FILENO;
}

int input_repeat(struct input *input)
{
    end_relay(input);
    struct stat status;
    if (input->copy >= 0 && (fstat(input->copy, &status) != 0 || !(status.st_mode & ALLPERMS)))
        return -1;
    if (input->copy < 0 && fcntl(STDIN_FILENO, F_GETFD) >= 0)
        return fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    char *path =
        input->copy < 0 ? alloc_string("/dev/null") : alloc_format("/proc/self/fd/%d", input->copy);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    free(path);
    lseek(file, input->start, SEEK_SET);
    return file;
}

void input_close(struct input *input)
{
    end_relay(input);
    close(input->copy);
}
