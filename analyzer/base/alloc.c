#include "base/alloc.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

int alloc_failure_status = 2;
void (*alloc_failure_hook)(void);

void alloc_failed(void)
{
    fputs("clrace: out of memory\n", stderr);
    if (alloc_failure_hook)
        alloc_failure_hook();
    _exit(alloc_failure_status);
}

static void *checked(void *block)
{
    if (!block)
        alloc_failed();
    return block;
}

void *alloc_bytes(size_t size)
{
    return checked(malloc(size ? size : 1));
}

void *alloc_zeroed(size_t count, size_t size)
{
    return checked(calloc(count ? count : 1, size ? size : 1));
}

void *alloc_resize(void *block, size_t count, size_t size)
{
    return checked(reallocarray(block, count ? count : 1, size ? size : 1));
}

void *alloc_copy(const void *bytes, size_t size)
{
    void *copy = alloc_bytes(size);
    return size ? memcpy(copy, bytes, size) : copy;
}

char *alloc_string(const char *text)
{
    return checked(strdup(text));
}

char *alloc_vformat(const char *format, va_list arguments)
{
    char *text;
    if (vasprintf(&text, format, arguments) < 0)
        alloc_failed();
    return text;
}

char *alloc_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = alloc_vformat(format, arguments);
    va_end(arguments);
    return text;
}
