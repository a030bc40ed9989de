#include "cli/process/janitor.h"

#include "cli/process/complain.h"
#include "cli/process/traces.h"

#include <errno.h>
#include <ftw.h>
#include <glib.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { OPEN_FOLDERS = 16, GRACE_NS = 50 * 1000 * 1000, REMOVAL_ATTEMPTS = 100 };

/* What clrace sends besides the numbers of signals. */
enum { SAVE_TRACES = NSIG, DROP_TRACES };

/* SIGPIPE is there to make clrace drop the traces: whoever read the report has seen enough. */
static const int fatal_signals[] = {SIGHUP,  SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGABRT,
                                    SIGTRAP, SIGBUS, SIGSEGV, SIGXCPU, SIGXFSZ, SIGPIPE};

static ARRAY(pid_t) janitors;
static struct janitor guarded;
static pid_t guarded_process;
static bool spares_traces;
static size_t spared_count;

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type;
    if (spares_traces && walk->level == 1 && traces_is_trace(path))
        spared_count++;
    else
        remove(path);
    return 0;
}

/* A process that outlives the program may add a file meanwhile. */
static void sweep(const char *folder)
{
    for (int i = 0; i < REMOVAL_ATTEMPTS && !spared_count && access(folder, F_OK) == 0; i++)
        nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

static bool say_where(const char *folder)
{
    complain("the analysis did not finish, so the trace is kept: see 'clrace analyze %s', and then "
             "remove that folder",
             folder);
    return !ferror(stderr);
}

static _Noreturn void accompany(int channel, const char *folder)
{
    for (unsigned char number; read(channel, &number, 1) == 1;) {
        if (number >= SAVE_TRACES) {
            spares_traces = number == SAVE_TRACES;
            continue;
        }
        sigset_t wanted;
        sigemptyset(&wanted);
        sigaddset(&wanted, number);
        bool got = sigtimedwait(&wanted, NULL, &(struct timespec){.tv_nsec = GRACE_NS}) == number;
        send(channel, &got, sizeof got, MSG_NOSIGNAL);
    }
    sweep(folder);
    /* Nobody would ever remove a folder that nobody was told of. */
    if (spared_count && !say_where(folder)) {
        spares_traces = false;
        spared_count = 0;
        sweep(folder);
    }
    _exit(0);
}

/* The dynamic linker splits lists at spaces and colons and expands $; the layer expands %. */
static char *make_folder(void)
{
    char *parent = g_canonicalize_filename(g_get_tmp_dir(), NULL);
    char *folder = alloc_format("%s/clrace-XXXXXX", strpbrk(parent, " :$%") ? "/tmp" : parent);
    if (!mkdtemp(folder)) {
        complain("cannot make a temporary folder in %s: %s", parent, strerror(errno));
        free(folder);
        folder = NULL;
    }
    g_free(parent);
    return folder;
}

bool janitor_start(struct janitor *janitor)
{
    *janitor = (struct janitor){.pid = -1, .folder = make_folder()};
    if (!janitor->folder)
        return false;
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0)
        janitor->pid = fork();
    if (janitor->pid == 0) {
        /* It must keep no pipe of the program's open. */
        dup2(ends[1], STDIN_FILENO);
        closefrom(STDERR_FILENO + 1);
        accompany(STDIN_FILENO, janitor->folder);
    }
    sigprocmask(SIG_SETMASK, &before, NULL);
    if (janitor->pid < 0) {
        complain("cannot start a process: %s", strerror(errno));
        rmdir(janitor->folder);
        free(janitor->folder);
        return false;
    }
    close(ends[1]);
    janitor->channel = ends[0];
    ARRAY_PUSH(&janitors, janitor->pid);
    return true;
}

bool janitor_is(pid_t pid)
{
    ARRAY_FOREACH (janitor, &janitors)
        if (*janitor == pid)
            return true;
    return false;
}

static bool tell(const struct janitor *janitor, int number)
{
    return send(janitor->channel, &(unsigned char){(unsigned char)number}, 1, MSG_NOSIGNAL) == 1;
}

bool janitor_got_signal(const struct janitor *janitor, int number)
{
    bool got;
    return tell(janitor, number) && read(janitor->channel, &got, sizeof got) == sizeof got && got;
}

static void dismiss(const struct janitor *janitor)
{
    shutdown(janitor->channel, SHUT_WR);
    waitpid(janitor->pid, NULL, 0);
}

/* The janitor would do its work anyway, but only after the shell's next prompt. */
static void dismiss_guarded(void)
{
    if (guarded_process == getpid())
        dismiss(&guarded);
}

static void end_by_signal(int number)
{
    if (number == SIGPIPE && guarded_process == getpid())
        tell(&guarded, DROP_TRACES);
    dismiss_guarded();
    raise(number);
}

void janitor_save_traces(const struct janitor *janitor)
{
    tell(janitor, SAVE_TRACES);
    guarded = *janitor;
    guarded_process = getpid();
    alloc_failure_hook = dismiss_guarded;
    for (size_t i = 0; i < COUNT_OF(fatal_signals); i++) {
        struct sigaction action;
        if (sigaction(fatal_signals[i], NULL, &action) == 0 && action.sa_handler == SIG_DFL)
            sigaction(
                fatal_signals[i],
                &(struct sigaction){.sa_handler = end_by_signal, .sa_flags = (int)SA_RESETHAND},
                NULL);
    }
}

void janitor_stop(struct janitor *janitor)
{
    if (guarded.pid == janitor->pid)
        guarded_process = 0;
    if (--janitors.count == 0)
        ARRAY_FREE(&janitors);
    tell(janitor, DROP_TRACES);
    dismiss(janitor);
    close(janitor->channel);
    free(janitor->folder);
}
