#include "record/message.h"

#include "base/descriptors.h"
#include "record/launcher.h"

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>

#define PREFIX "clrace: "

enum { LONGEST_LINE = 1024 };

static struct stat first_stderr;
static bool had_stderr;

void message_start(void)
{
    had_stderr = fstat(STDERR_FILENO, &first_stderr) == 0;
}

static bool has_first_stderr(void)
{
    struct stat status;
    return had_stderr && fstat(STDERR_FILENO, &status) == 0 &&
           status.st_dev == first_stderr.st_dev && status.st_ino == first_stderr.st_ino;
}

static void write_quietly(int file, const char *text, size_t size)
{
    sigset_t blocked, before;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGPIPE);
    sigaddset(&blocked, SIGXFSZ);
    sigaddset(&blocked, SIGTTOU);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    /* The system calls themselves, because their wrappers are cancellation points. */
    if (syscall(SYS_write, file, text, size) < 0 && (errno == EPIPE || errno == EFBIG)) {
        int raised = errno == EPIPE ? SIGPIPE : SIGXFSZ;
        sigemptyset(&blocked);
        sigaddset(&blocked, raised);
        if (!sigismember(&before, raised))
            syscall(SYS_rt_sigtimedwait, &blocked, NULL, &(struct timespec){0}, _NSIG / 8);
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void message_write(const char *text, size_t size)
{
    int saved_errno = errno;
    if (has_first_stderr()) {
        write_quietly(STDERR_FILENO, text, size);
    } else if (!launcher_tell(LAUNCHER_PRINT, text, size)) {
        int terminal = (int)syscall(SYS_openat, AT_FDCWD, "/dev/tty", O_WRONLY | O_CLOEXEC);
        write_quietly(terminal, text, size);
        descriptors_close(terminal);
    }
    errno = saved_errno;
}

__attribute__((format(printf, 2, 0))) static void say(bool is_trouble, const char *format,
                                                      va_list arguments)
{
    int saved_errno = errno;
    char line[LONGEST_LINE] = PREFIX, *text = line + strlen(PREFIX), *end = text;
    vsnprintf(text, sizeof line - strlen(PREFIX), format, arguments);
    for (; *end; end++)
        if ((unsigned char)*end < ' ' || *end == '\177')
            *end = '?';
    if (!is_trouble || !launcher_tell(LAUNCHER_TROUBLE, text, (size_t)(end - text))) {
        *end++ = '\n';
        message_write(line, (size_t)(end - line));
    }
    errno = saved_errno;
}

void message_line(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(false, format, arguments);
    va_end(arguments);
}

void message_trouble(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(true, format, arguments);
    va_end(arguments);
}
