#include "record/path.h"

#include "base/descriptors.h"
#include "record/launcher.h"
#include "record/message.h"
#include "record/options.h"

#include <clrace/place.h>

static struct place place;
static struct stat identity;
static _Atomic int held = -1;

const char *path_of_trace(void)
{
    return place.path;
}

static int create(const struct format_header *header)
{
    char *path = place.path;
    *path = '\0';
    if (*options.trace != '/' && options.directory)
        place_append(path, "%s/", options.directory);
    /* A process that outlives the launcher must not bring its private folder back. */
    if (place_expand(path, options.trace, header) &&
        place_enter_folder(path, !launcher_owns(path), program_invocation_short_name, header))
        return place_claim(&place, header);
    errno = ENAMETOOLONG;
    return -1;
}

/* The process may have changed its user, its root or its mounts. */
static bool is_out_of_reach(void)
{
    return errno == EACCES || errno == EPERM || errno == ENOENT || errno == EROFS;
}

int path_claim(const struct format_header *header)
{
    int file = create(header);
    if (file >= 0)
        launcher_tell(LAUNCHER_TRACE_MADE, place.path, strlen(place.path));
    else if (is_out_of_reach())
        file = launcher_ask_for_trace(LAUNCHER_MAKE_TRACE, header, place.path);
    if (file < 0)
        return -1;
    if (place.was_in_use)
        message_line("another run is using the trace, so this one goes to %.800s", place.path);
    fstat(file, &identity);
    return file;
}

static bool is_the_trace(int file)
{
    struct stat status;
    return fstat(file, &status) == 0 && status.st_ino == identity.st_ino &&
           status.st_dev == identity.st_dev;
}

int path_reopen(const struct format_header *header)
{
    int file = (int)syscall(SYS_openat, AT_FDCWD, place.path, O_RDWR | O_CLOEXEC | O_NONBLOCK);
    if (file < 0 && is_out_of_reach()) {
        int cause = errno;
        bool is_held = is_the_trace(held);
        errno = cause;
        file = is_held ? (int)syscall(SYS_fcntl, held, F_DUPFD_CLOEXEC, 0)
                       : launcher_ask_for_trace(LAUNCHER_OPEN_TRACE, header, NULL);
    }
    file = descriptors_move_high(file);
    if (file < 0 || is_the_trace(file))
        return file;
    descriptors_close(file);
    errno = ESTALE;
    return -1;
}

void path_hold(const struct format_header *header)
{
    if (!launcher_is_known() && !is_the_trace(held))
        held = path_reopen(header);
}

void path_abandon(void)
{
    if (is_the_trace(held))
        descriptors_close(held);
    held = -1;
}
