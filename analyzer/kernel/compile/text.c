#include "kernel/compile/text.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>

struct text text_copy(const void *bytes, size_t size)
{
    struct text text = {alloc_zeroed(size + 1, 1), size};
    if (size)
        memcpy(text.data, bytes, size);
    return text;
}

struct text text_take(GString *builder)
{
    size_t size = builder->len;
    return (struct text){g_string_free(builder, false), size};
}

bool text_fits_a_file(size_t size)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) != 0 || size <= limit.rlim_cur;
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
