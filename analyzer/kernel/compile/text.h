/* Owned bytes, and lists of owned strings. */
#ifndef CLRACE_KERNEL_COMPILE_TEXT_H
#define CLRACE_KERNEL_COMPILE_TEXT_H

#include "base/array.h"

#include <glib.h>
#include <stdbool.h>

/* A NUL follows the bytes, unless `data` is NULL. */
struct text {
    char *data;
    size_t size;
};

typedef ARRAY(char *) strings;

struct text text_copy(const void *bytes, size_t size);
/* Frees the builder. */
struct text text_take(GString *builder);
/* Whether `ulimit -f` lets it be written; trying would end the process. */
bool text_fits_a_file(size_t size);
/* Reads a regular file of at most `limit` bytes. On failure `data` is NULL and errno says why. */
struct text text_read(const char *path, size_t limit);

__attribute__((format(printf, 2, 3))) void strings_add(strings *list, const char *format, ...);
void strings_free(strings *list);

#endif
