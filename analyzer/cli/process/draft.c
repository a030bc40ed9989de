#include "cli/process/draft.h"

#include "base/alloc.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <signal.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

static char *resolve(const char *path)
{
    char *real = realpath(path, NULL);
    return real ? real : alloc_string(path);
}

FILE *draft_open(const char *path)
{
    char *real = resolve(path), *folder = g_path_get_dirname(real);
    int file = open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, 0666);
    g_free(folder);
    free(real);
    return file >= 0 ? fdopen(file, "w") : tmpfile();
}

/* The new file must be all that the old one was, to each who can reach it. */
static bool take_place(int draft, const char *path)
{
    struct stat old;
    if (lstat(path, &old) == 0 &&
        (!S_ISREG(old.st_mode) || old.st_nlink > 1 || fchown(draft, old.st_uid, old.st_gid) != 0 ||
         fchmod(draft, old.st_mode & ALLPERMS) != 0))
        return false;
    char *source = alloc_format("/proc/self/fd/%d", draft);
    char *name = alloc_format("%s.%08x", path, g_random_int());
    bool is_linked = linkat(AT_FDCWD, source, AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0;
    bool is_placed = is_linked && rename(name, path) == 0;
    if (is_linked && !is_placed)
        unlink(name);
    free(name);
    free(source);
    return is_placed;
}

/* The room is reserved before anything old is written over. */
static bool copy_over(int draft, const char *path)
{
    off_t size = lseek(draft, 0, SEEK_END), offset = 0;
    int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (file < 0)
        return false;
    bool is_copied =
        !size || fallocate(file, FALLOC_FL_KEEP_SIZE, 0, size) == 0 || errno == EOPNOTSUPP;
    while (is_copied && offset < size)
        is_copied = sendfile(file, draft, &offset, (size_t)(size - offset)) > 0;
    is_copied = is_copied && ftruncate(file, size) == 0;
    int cause = errno;
    if (close(file) != 0)
        return false;
    errno = cause;
    return is_copied;
}

bool draft_publish(FILE *draft, const char *path)
{
    char *real = resolve(path);
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    bool is_published = take_place(fileno(draft), real) || copy_over(fileno(draft), real);
    sigprocmask(SIG_SETMASK, &before, NULL);
    free(real);
    return is_published;
}
