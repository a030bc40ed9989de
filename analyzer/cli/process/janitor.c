#include "cli/process/janitor.h"

#include "base/alloc.h"
#include "cli/process/complain.h"

#include <errno.h>
#include <ftw.h>
#include <glib.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { OPEN_FOLDERS = 16, GRACE_NS = 50 * 1000 * 1000 };

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    remove(path);
    return 0;
}

static _Noreturn void accompany(int channel, const char *folder)
{
    for (unsigned char number; read(channel, &number, 1) == 1;) {
        sigset_t wanted;
        sigemptyset(&wanted);
        sigaddset(&wanted, number);
        bool got = sigtimedwait(&wanted, NULL, &(struct timespec){.tv_nsec = GRACE_NS}) == number;
        send(channel, &got, sizeof got, MSG_NOSIGNAL);
    }
    nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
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
        close(ends[0]);
        accompany(ends[1], janitor->folder);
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
    return true;
}

bool janitor_got_signal(const struct janitor *janitor, int number)
{
    unsigned char question = (unsigned char)number;
    bool got;
    return send(janitor->channel, &question, 1, MSG_NOSIGNAL) == 1 &&
           read(janitor->channel, &got, sizeof got) == sizeof got && got;
}

void janitor_stop(struct janitor *janitor)
{
    close(janitor->channel);
    waitpid(janitor->pid, NULL, 0);
    free(janitor->folder);
}
