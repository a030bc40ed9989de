/* Allocation that cannot fail: without memory the analyzer says so and exits. */
#ifndef CLRACE_BASE_ALLOC_H
#define CLRACE_BASE_ALLOC_H

#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>

/* 2 unless it is set. */
extern int alloc_failure_status;
/* Runs before that exit, unless it is NULL. */
extern void (*alloc_failure_hook)(void);

_Noreturn void alloc_failed(void);
#define uthash_fatal(message) alloc_failed()

__attribute__((returns_nonnull)) void *alloc_bytes(size_t size);
__attribute__((returns_nonnull)) void *alloc_zeroed(size_t count, size_t size);
__attribute__((returns_nonnull)) void *alloc_resize(void *block, size_t count, size_t size);
__attribute__((returns_nonnull)) void *alloc_copy(const void *bytes, size_t size);
__attribute__((returns_nonnull)) char *alloc_string(const char *text);
__attribute__((returns_nonnull, format(printf, 1, 2))) char *alloc_format(const char *format, ...);
__attribute__((returns_nonnull, format(printf, 1, 0))) char *alloc_vformat(const char *format,
                                                                           va_list arguments);

#define NEW(type) ((type *)alloc_zeroed(1, sizeof(type)))

#endif
