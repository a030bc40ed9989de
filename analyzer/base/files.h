/* Careful reading of files whose names may come from a trace. */
#ifndef CLRACE_BASE_FILES_H
#define CLRACE_BASE_FILES_H

#include <stdbool.h>
#include <stddef.h>

/* -1 unless it is a regular file with contents: a FIFO or a device is never opened. */
int files_open_regular(const char *path);
/* False unless it is a regular file of at least `size` bytes. */
bool files_read_start(const char *path, void *start, size_t size);
/* Reads to the end, adds a NUL and closes `file`, which may be -1. On failure gives NULL with
 * errno set, to EFBIG past `limit`. */
char *files_read(int file, size_t limit, size_t *size);
/* The length of a leading UTF-8 byte order mark. */
size_t files_mark_size(const char *text, size_t size);
/* Both are false if either file is missing. */
bool files_are_same(const char *a, const char *b);
bool files_is_newer(const char *path, const char *than);

#endif
