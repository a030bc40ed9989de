#include "loan/guard/proc.h"

#include "base/descriptors.h"

#include <fcntl.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

struct line_search {
    const char *path;
    bool (*is_last)(const char *line, void *context);
    void *context;
    bool has_found;
};

/* The text is not static: a program's ThreadSanitizer sees the string functions, but not the
 * guards' lock. */
static bool read_lines(void *value)
{
    char text[2048];
    struct line_search *search = value;
    int file = (int)syscall(SYS_openat, AT_FDCWD, search->path, O_RDONLY | O_CLOEXEC);
    size_t kept = 0;
    for (long size; file >= 0 && !search->has_found &&
                    (size = syscall(SYS_read, file, text + kept, sizeof text - kept)) > 0;) {
        char *line = text, *end = text + kept + size;
        for (char *stop; !search->has_found && (stop = memchr(line, '\n', (size_t)(end - line)));
             line = stop + 1) {
            *stop = '\0';
            search->has_found = search->is_last(line, search->context);
        }
        kept = (size_t)(end - line);
        memmove(text, line, kept);
    }
    descriptors_close(file);
    return file >= 0;
}

bool proc_find_line(const char *path, bool (*is_last)(const char *line, void *context),
                    void *context)
{
    struct line_search search = {path, is_last, context, false};
    return descriptors_lend(read_lines, &search) && search.has_found;
}
