#include "record/path.h"

#include "base/spin.h"
#include "record/message.h"
#include "record/options.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MOST_ATTEMPTS = 1000, LOCK_ATTEMPTS = 5000 };

enum claim { CLAIMED, TAKEN_BY_THIS_RUN, TRY_AGAIN, NOT_A_TRACE, FAILED };

/* Gives false once the path has grown too long. */
__attribute__((format(printf, 2, 3))) static bool append(char *path, const char *format, ...)
{
    size_t length = strlen(path);
    va_list arguments;
    va_start(arguments, format);
    int added = vsnprintf(path + length, PATH_MAX - length, format, arguments);
    va_end(arguments);
    return length + (size_t)added < PATH_MAX - 1;
}

static bool expand(char *path, const struct format_header *header)
{
    const char *pattern = options.trace;
    *path = '\0';
    if (*pattern != '/' && options.directory)
        append(path, "%s/", options.directory);
    for (; *pattern; pattern++) {
        bool is_field = pattern[0] == '%' && pattern[1] && strchr("phr%", pattern[1]);
        pattern += is_field;
        if (is_field && *pattern == 'p')
            append(path, "%u", header->pid);
        else if (is_field && *pattern == 'h')
            append(path, "%s", header->host);
        else if (is_field && *pattern == 'r')
            append(path, "%d", header->rank < 0 ? 0 : header->rank);
        else
            append(path, "%c", *pattern);
    }
    return append(path, "%s", "");
}

static bool is_folder(const char *path)
{
    struct stat status;
    return path[strlen(path) - 1] == '/' || (stat(path, &status) == 0 && S_ISDIR(status.st_mode));
}

/* What fails here shows when the file is created. */
static bool enter_folder(char *path, const struct format_header *header)
{
    if (path[strlen(path) - 1] != '/')
        append(path, "/");
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0777);
        *slash = '/';
    }
    return append(path, "%.64s.%s.%u.clrace", program_invocation_short_name, header->host,
                  header->pid);
}

static bool is_still_at(int file, const char *path, struct stat *status)
{
    struct stat named;
    return fstat(file, status) == 0 && stat(path, &named) == 0 && named.st_ino == status->st_ino &&
           named.st_dev == status->st_dev;
}

static enum claim write_header(int file, const char *path, const struct format_header *header)
{
    fchmod(file, 0600);
    errno = ENOSPC;
    if (syscall(SYS_pwrite64, file, header, sizeof *header, 0L) == (long)sizeof *header)
        return CLAIMED;
    int cause = errno;
    unlink(path);
    errno = cause;
    return FAILED;
}

/* The file is locked, so processes that start together agree on whose it is. */
static enum claim claim_locked(int file, const char *path, const struct format_header *header)
{
    struct stat status;
    if (!is_still_at(file, path, &status))
        return TRY_AGAIN;
    /* An empty file, such as mktemp makes, has nothing to lose. */
    if (S_ISREG(status.st_mode) && !status.st_size)
        return write_header(file, path, header);
    struct {
        char magic[sizeof header->magic];
        uint64_t version_and_first_chunk, run_id;
    } found = {0};
    syscall(SYS_pread64, file, &found, sizeof found, 0L);
    if (memcmp(found.magic, FORMAT_MAGIC, sizeof found.magic) != 0)
        return NOT_A_TRACE;
    if (found.run_id == header->run_id)
        return TAKEN_BY_THIS_RUN;
    return unlink(path) == 0 ? TRY_AGAIN : FAILED;
}

static enum claim try_claim(const char *path, const struct format_header *header, int *file)
{
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return NOT_A_TRACE;
    *file = (int)syscall(SYS_openat, AT_FDCWD, path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (*file < 0)
        return FAILED;
    for (unsigned i = 0; i < LOCK_ATTEMPTS && flock(*file, LOCK_EX | LOCK_NB) && errno == EAGAIN;
         i++)
        spin_pause(i);
    enum claim claim = claim_locked(*file, path, header);
    int cause = errno;
    flock(*file, LOCK_UN);
    if (claim != CLAIMED)
        syscall(SYS_close, *file);
    errno = cause;
    return claim;
}

int path_claim(char path[PATH_MAX], const struct format_header *header)
{
    bool fits = expand(path, header) && (!is_folder(path) || enter_folder(path, header));
    size_t length = strlen(path);
    enum claim claim = FAILED;
    for (unsigned attempt = 0, taken = 0; fits && attempt < MOST_ATTEMPTS; attempt++) {
        int file = -1;
        claim = try_claim(path, header, &file);
        if (claim == CLAIMED)
            return file;
        if (claim == NOT_A_TRACE || claim == FAILED)
            break;
        /* A process keeps its id across exec, so even PATH.PID can be taken. */
        if (claim == TAKEN_BY_THIS_RUN) {
            path[length] = '\0';
            fits = append(path, ".%u", header->pid) && (!taken++ || append(path, ".%u", taken));
        }
    }
    const char *cause = !fits                  ? strerror(ENAMETOOLONG)
                        : claim == NOT_A_TRACE ? "it exists and is not a trace"
                        : claim == FAILED      ? strerror(errno)
                                               : strerror(EEXIST);
    message_line("cannot write the trace %.800s: %s", path, cause);
    return -1;
}
