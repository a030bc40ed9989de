#include "base/files.h"

#include "base/array.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

int files_open_regular(const char *path)
{
    /* Files of /proc, some of which block, claim to be regular and empty. */
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0)
        return -1;
    return open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
}

bool files_read_start(const char *path, void *start, size_t size)
{
    int file = files_open_regular(path);
    if (file < 0)
        return false;
    bool is_read = read(file, start, size) == (ssize_t)size;
    close(file);
    return is_read;
}

char *files_read(int file, size_t limit, size_t *size)
{
    if (file < 0)
        return NULL;
    struct stat status;
    bool too_large = fstat(file, &status) == 0 && (size_t)status.st_size > limit;
    ARRAY(char) text = {0};
    ssize_t got = 1;
    while (got > 0 && !too_large) {
        ARRAY_RESERVE(&text, text.count + BUFSIZ + 1);
        got = read(file, text.items + text.count, text.capacity - text.count - 1);
        text.count += got > 0 ? (size_t)got : 0;
        too_large = text.count > limit;
    }
    int cause = too_large ? EFBIG : errno;
    close(file);
    if (got < 0 || too_large) {
        free(text.items);
        errno = cause;
        return NULL;
    }
    text.items[text.count] = '\0';
    *size = text.count;
    return text.items;
}

size_t files_mark_size(const char *text, size_t size)
{
    return size >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
}

bool files_are_same(const char *a, const char *b)
{
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

bool files_is_newer(const char *path, const char *than)
{
    struct stat first, second;
    if (stat(path, &first) != 0 || stat(than, &second) != 0)
        return false;
    return first.st_mtim.tv_sec != second.st_mtim.tv_sec
               ? first.st_mtim.tv_sec > second.st_mtim.tv_sec
               : first.st_mtim.tv_nsec > second.st_mtim.tv_nsec;
}
