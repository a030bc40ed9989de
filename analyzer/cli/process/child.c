#include "cli/process/child.h"

#include "base/array.h"
#include "cli/process/complain.h"
#include "cli/process/status.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CHORE_PAUSE_MS = 50, KILL_PAUSE_US = 2000, KILL_PATIENCE_US = 10 * G_USEC_PER_SEC };

static const int relayed_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};

static volatile sig_atomic_t was_interrupted;

static void note_signal(int number)
{
    if (number == SIGHUP || number == SIGINT || number == SIGQUIT || number == SIGTERM)
        was_interrupted = true;
}

bool child_was_interrupted(void)
{
    return was_interrupted;
}

void child_catch_interrupts(void)
{
    for (size_t i = 0; i < COUNT_OF(relayed_signals); i++)
        if (signal(relayed_signals[i], note_signal) == SIG_IGN)
            signal(relayed_signals[i], SIG_IGN);
}

static bool is_child_of_this_thread(pid_t pid)
{
    siginfo_t info;
    return waitid(P_PID, (id_t)pid, &info, WEXITED | WNOHANG | WNOWAIT | __WNOTHREAD) == 0;
}

/* Sends a signal, which may be 0, to each child but the janitors, and counts them. */
static size_t signal_children(int number)
{
    while (waitpid(-1, NULL, WNOHANG | __WNOTHREAD) > 0) {
    }
    size_t count = 0;
    DIR *processes = opendir("/proc");
    for (const struct dirent *entry; processes && (entry = readdir(processes));) {
        pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        if (pid > 0 && !janitor_is(pid) && is_child_of_this_thread(pid))
            count += kill(pid, number) == 0;
    }
    if (processes)
        closedir(processes);
    return count;
}

/* clrace adopts the orphans of each generation, wherever they have moved. SIGKILL leaves the trace
 * as it was at the hang. A process that is stuck in a driver may never go. */
static void kill_tree(pid_t child)
{
    kill(child, SIGKILL);
    int64_t deadline = g_get_monotonic_time() + KILL_PATIENCE_US;
    while (signal_children(SIGKILL) > 0 && g_get_monotonic_time() < deadline)
        g_usleep(KILL_PAUSE_US);
}

struct inheritance {
    sigset_t mask;
    sighandler_t on_child;
};

/* Gives -1 with errno set if the program could not be started. */
static pid_t start(const struct child_setup *setup, const struct inheritance *was)
{
    int failure[2];
    if (pipe2(failure, O_CLOEXEC) != 0)
        return -1;
    pid_t child = fork();
    if (child == 0) {
        signal(SIGCHLD, was->on_child);
        sigprocmask(SIG_SETMASK, &was->mask, NULL);
        if (setup->input)
            dup2(setup->input, STDIN_FILENO);
        if (setup->output) {
            dup2(setup->output, STDOUT_FILENO);
            dup2(setup->output, STDERR_FILENO);
        }
        execvpe(setup->arguments[0], (char *const *)setup->arguments, setup->environment);
        _exit(write(failure[1], &errno, sizeof errno) < 0);
    }
    int cause = errno;
    close(failure[1]);
    if (child > 0 && read(failure[0], &cause, sizeof cause) == sizeof cause) {
        waitpid(child, NULL, 0);
        child = -1;
    }
    close(failure[0]);
    errno = cause;
    return child;
}

/* Gives a signal, 0 once the deadline has passed, or -1 if there is none yet. */
static int await_signal(int signals, int64_t deadline_us, int longest_ms, struct switchboard *board)
{
    int64_t left_us = deadline_us - g_get_monotonic_time();
    if (deadline_us && left_us <= 0)
        return 0;
    switchboard_serve(board, signals,
                      deadline_us ? (int)MIN(left_us / 1000 + 1, longest_ms) : longest_ms);
    struct signalfd_siginfo info;
    return read(signals, &info, sizeof info) == sizeof info ? (int)info.ssi_signo : -1;
}

static struct ending supervise(pid_t child, int signals, const struct child_setup *setup,
                               const struct janitor *janitor, struct switchboard *board)
{
    double timeout = setup->timeout;
    int64_t deadline = timeout > 0 ? g_get_monotonic_time() + (int64_t)(timeout * 1e6) : 0;
    for (;;) {
        int status;
        for (pid_t ended; (ended = waitpid(-1, &status, WNOHANG | __WNOTHREAD)) > 0;)
            if (ended == child)
                return WIFEXITED(status)
                           ? (struct ending){ENDING_EXITED, .status = WEXITSTATUS(status)}
                           : (struct ending){ENDING_SIGNALLED,
                                             .status = STATUS_SIGNALLED + WTERMSIG(status)};
        if (setup->chore.run)
            setup->chore.run(setup->chore.context);
        int number =
            await_signal(signals, deadline, setup->chore.run ? CHORE_PAUSE_MS : INT_MAX, board);
        note_signal(number);
        /* Nobody would see what a program whose output is taken does about an interrupt. */
        if (number == 0 || (setup->output && was_interrupted)) {
            kill_tree(child);
            return (struct ending){ENDING_TIMED_OUT, .status = STATUS_TIMEOUT};
        }
        /* Ctrl-C has reached the program already, and a second one would cut its cleanup short. */
        if (number > 0 && number != SIGCHLD &&
            (!janitor_got_signal(janitor, number) || getpgid(child) != getpgrp()))
            kill(child, number);
    }
}

struct ending child_run(const struct child_setup *setup, const struct janitor *janitor,
                        struct switchboard *board)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    for (size_t i = 0; i < COUNT_OF(relayed_signals); i++)
        sigaddset(&signals, relayed_signals[i]);
    struct inheritance was = {.on_child = signal(SIGCHLD, SIG_DFL)};
    sigprocmask(SIG_BLOCK, &signals, &was.mask);
    prctl(PR_SET_CHILD_SUBREAPER, 1);

    struct ending ending;
    int arrivals = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
    pid_t child = arrivals < 0 ? -1 : start(setup, &was);
    if (child < 0) {
        ending =
            (struct ending){ENDING_NOT_STARTED,
                            .status = errno == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_EXECUTE};
        complain("cannot run %s: %s", setup->arguments[0], strerror(errno));
    } else {
        ending = supervise(child, arrivals, setup, janitor, board);
        ending.survivors = signal_children(0);
        ending.pid = child;
    }

    close(arrivals);
    switchboard_stop(board);

    /* What is still pending was meant for the program, and must not cost the report. */
    for (int number; (number = sigtimedwait(&signals, NULL, &(struct timespec){0})) > 0;)
        note_signal(number);
    prctl(PR_SET_CHILD_SUBREAPER, 0);
    sigprocmask(SIG_SETMASK, &was.mask, NULL);
    return ending;
}
