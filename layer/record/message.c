#include "record/message.h"

#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

void message_write(const char *text, size_t size)
{
    int saved_errno = errno;
    sigset_t broken_pipe, before;
    sigemptyset(&broken_pipe);
    sigaddset(&broken_pipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &broken_pipe, &before);
    /* The system calls themselves, because their wrappers are cancellation points. */
    if (syscall(SYS_write, STDERR_FILENO, text, size) < 0 && errno == EPIPE &&
        !sigismember(&before, SIGPIPE))
        syscall(SYS_rt_sigtimedwait, &broken_pipe, NULL, &(struct timespec){0}, _NSIG / 8);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    errno = saved_errno;
}

void message_line(const char *format, ...)
{
    int saved_errno = errno;
    char line[1024] = "clrace: ";
    size_t length = strlen(line);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line + length, sizeof line - length, format, arguments);
    va_end(arguments);
    for (; line[length]; length++)
        if ((unsigned char)line[length] < ' ' || line[length] == '\177')
            line[length] = '?';
    line[length++] = '\n';
    message_write(line, length);
    errno = saved_errno;
}
