#include "kernel/front/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct text text_copy(const void *bytes, size_t size)
{
    struct text text = {alloc_zeroed(size + 1, 1), size};
    if (size)
        memcpy(text.data, bytes, size);
    return text;
}

struct text text_read(const char *path, size_t limit)
{
    struct text text = {0};
    struct stat status;
    if (stat(path, &status) != 0)
        return text;
    if (!S_ISREG(status.st_mode) || (size_t)status.st_size > limit) {
        errno = S_ISREG(status.st_mode) ? EFBIG : S_ISDIR(status.st_mode) ? EISDIR : ESPIPE;
        return text;
    }
    FILE *file = fopen(path, "re");
    if (!file)
        return text;
    text.data = alloc_zeroed((size_t)status.st_size + 1, 1);
    text.size = fread(text.data, 1, (size_t)status.st_size, file);
    fclose(file);
    return text;
}

bool text_save(const char *path, struct text text)
{
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (descriptor < 0)
        return false;
    bool written = !text.size || write(descriptor, text.data, text.size) == (ssize_t)text.size;
    return close(descriptor) == 0 && written;
}

char *text_replace(const char *text, const char *old, const char *replacement)
{
    struct text result;
    FILE *stream = open_memstream(&result.data, &result.size);
    if (!stream)
        alloc_failed();
    for (const char *found; (found = strstr(text, old)); text = found + strlen(old))
        fprintf(stream, "%.*s%s", (int)(found - text), text, replacement);
    fputs(text, stream);
    if (fclose(stream) != 0)
        alloc_failed();
    return result.data;
}

bool text_starts_with(const char *text, const char *prefix)
{
    return !strncmp(text, prefix, strlen(prefix));
}

void strings_add(strings *list, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    ARRAY_PUSH(list, alloc_vformat(format, arguments));
    va_end(arguments);
}

void strings_free(strings *list)
{
    ARRAY_FOREACH (item, list)
        free(*item);
    ARRAY_FREE(list);
}
