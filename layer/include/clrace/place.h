/* How a trace gets its name and its file. The layer does this, and the clrace command does it for a
 * process that lacks the rights. Nothing here allocates or is a cancellation point. */
#ifndef CLRACE_PLACE_H
#define CLRACE_PLACE_H

#include <clrace/format.h>
#include <clrace/launcher.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>

enum { PLACE_ATTEMPTS = 1000, PLACE_LOCK_ATTEMPTS = 5000, PLACE_LOCK_PAUSE_NS = 50000 };

struct place {
    char path[PATH_MAX];
    bool was_in_use; /* the first choice belongs to another run that has not ended */
};

enum place_claim { PLACE_CLAIMED, PLACE_TAKEN, PLACE_IN_USE, PLACE_TRY_AGAIN, PLACE_FAILED };

/* Gives false once the path has grown too long. */
__attribute__((format(printf, 2, 3))) static inline bool place_append(char path[PATH_MAX],
                                                                      const char *format, ...)
{
    size_t length = strlen(path);
    va_list arguments;
    va_start(arguments, format);
    int added = vsnprintf(path + length, PATH_MAX - length, format, arguments);
    va_end(arguments);
    return length + (size_t)added < PATH_MAX - 1;
}

/* Appends the pattern with %p, %h, %r and %% filled in from the header. */
static inline bool place_expand(char path[PATH_MAX], const char *pattern,
                                const struct format_header *header)
{
    for (; *pattern; pattern++) {
        bool is_field = pattern[0] == '%' && pattern[1] && strchr("phr%", pattern[1]);
        pattern += is_field;
        if (is_field && *pattern == 'p')
            place_append(path, "%u", header->pid);
        else if (is_field && *pattern == 'h')
            place_append(path, "%s", header->host);
        else if (is_field && *pattern == 'r')
            place_append(path, "%d", header->rank < 0 ? 0 : header->rank);
        else
            place_append(path, "%c", *pattern);
    }
    return place_append(path, "%s", "");
}

/* If the path is that of a folder, adds a file's name. A folder that cannot be made shows when the
 * file is created. */
static inline bool place_enter_folder(char path[PATH_MAX], bool makes_folders, const char *program,
                                      const struct format_header *header)
{
    struct stat status;
    if (path[strlen(path) - 1] != '/') {
        if (stat(path, &status) != 0 || !S_ISDIR(status.st_mode))
            return true;
        place_append(path, "/");
    }
    for (char *slash = path; makes_folders && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0777);
        *slash = '/';
    }
    return place_append(path, "%.64s.%s.%u.clrace", program, header->host, header->pid);
}

static inline enum place_claim place_write_header(int file, const char *path,
                                                  const struct format_header *header)
{
    fchmod(file, 0600);
    errno = ENOSPC;
    if (syscall(SYS_pwrite64, file, header, sizeof *header, 0L) == (long)sizeof *header) {
        launcher_mark_in_use(file);
        return PLACE_CLAIMED;
    }
    int cause = errno;
    unlink(path);
    errno = cause;
    return PLACE_FAILED;
}

/* The file is locked, so processes that start together agree on whose it is. */
static inline enum place_claim place_claim_locked(int file, const char *path,
                                                  const struct format_header *header)
{
    struct stat opened, named;
    if (fstat(file, &opened) != 0 || stat(path, &named) != 0 || named.st_ino != opened.st_ino ||
        named.st_dev != opened.st_dev)
        return PLACE_TRY_AGAIN;
    /* An empty file, such as mktemp makes, has nothing to lose. */
    if (S_ISREG(opened.st_mode) && !opened.st_size)
        return place_write_header(file, path, header);
    struct {
        char magic[sizeof header->magic];
        uint64_t version_and_first_chunk, run_id;
    } found = {0};
    syscall(SYS_pread64, file, &found, sizeof found, 0L);
    errno = EEXIST;
    if (memcmp(found.magic, FORMAT_MAGIC, sizeof found.magic) != 0)
        return PLACE_FAILED;
    if (found.run_id == header->run_id)
        return PLACE_TAKEN;
    if (launcher_trace_is_in_use(file, found.run_id))
        return PLACE_IN_USE;
    return unlink(path) == 0 ? PLACE_TRY_AGAIN : PLACE_FAILED;
}

static inline enum place_claim place_try(const char *path, const struct format_header *header,
                                         int *file)
{
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        errno = EEXIST;
        return PLACE_FAILED;
    }
    *file = (int)syscall(SYS_openat, AT_FDCWD, path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (*file < 0)
        return PLACE_FAILED;
    for (int i = 0; i < PLACE_LOCK_ATTEMPTS && flock(*file, LOCK_EX | LOCK_NB) && errno == EAGAIN;
         i++)
        syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = PLACE_LOCK_PAUSE_NS}, NULL);
    enum place_claim claim = place_claim_locked(*file, path, header);
    int cause = errno;
    flock(*file, LOCK_UN);
    if (claim != PLACE_CLAIMED)
        syscall(SYS_close, *file);
    errno = cause;
    return claim;
}

/* Creates the file at the path, or at PATH.PID if that is taken. Gives a descriptor, or -1 with
 * errno set: to EEXIST for a file that is no trace. */
static inline int place_claim(struct place *place, const struct format_header *header)
{
    char *path = place->path, *end = path + strlen(path);
    place->was_in_use = false;
    for (unsigned attempt = 0, taken = 0; attempt < PLACE_ATTEMPTS; attempt++) {
        int file = -1;
        enum place_claim claim = place_try(path, header, &file);
        if (claim == PLACE_CLAIMED || claim == PLACE_FAILED)
            return claim == PLACE_CLAIMED ? file : -1;
        if (claim == PLACE_TRY_AGAIN)
            continue;
        place->was_in_use |= claim == PLACE_IN_USE;
        /* A process keeps its id across exec, so even PATH.PID can be taken. */
        *end = '\0';
        if (!place_append(path, ".%u", header->pid) ||
            (taken++ && !place_append(path, ".%u", taken))) {
            errno = ENAMETOOLONG;
            return -1;
        }
    }
    errno = EBUSY;
    return -1;
}

#endif
