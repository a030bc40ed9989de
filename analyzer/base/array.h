/* Typed growable arrays. A zeroed array is empty. */
#ifndef CLRACE_BASE_ARRAY_H
#define CLRACE_BASE_ARRAY_H

#include "base/alloc.h"

#include <string.h>

#define ARRAY(type)              \
    struct {                     \
        __typeof__(type) *items; \
        size_t count, capacity;  \
    }

#define ARRAY_RESERVE(array, wanted)                    \
    (__builtin_expect((wanted) <= (array)->capacity, 1) \
         ? (void)0                                      \
         : (void)((array)->capacity = 2 * (wanted),     \
                  (array)->items =                      \
                      alloc_resize((array)->items, (array)->capacity, sizeof *(array)->items)))

/* Variadic so that a compound literal's commas need no brackets. */
#define ARRAY_PUSH(array, ...)                          \
    do {                                                \
        ARRAY_RESERVE(array, (array)->count + 1);       \
        (array)->items[(array)->count] = (__VA_ARGS__); \
        (array)->count++;                               \
    } while (0)

#define ARRAY_INSERT(array, index, ...)                                         \
    do {                                                                        \
        size_t inserted_at = (index);                                           \
        ARRAY_RESERVE(array, (array)->count + 1);                               \
        memmove((array)->items + inserted_at + 1, (array)->items + inserted_at, \
                ((array)->count++ - inserted_at) * sizeof *(array)->items);     \
        (array)->items[inserted_at] = (__VA_ARGS__);                            \
    } while (0)

/* A new last element, for the caller to fill in. */
#define ARRAY_APPEND(array) \
    (ARRAY_RESERVE(array, (array)->count + 1), &(array)->items[(array)->count++])

/* `item` points at each element in turn. */
#define ARRAY_FOREACH(item, array)                             \
    for (__typeof__(*(array)->items) *(item) = (array)->items; \
         (item) && (item) < (array)->items + (array)->count; (item)++)

#define ARRAY_FREE(array)                                                    \
    ((array)->items ? free((array)->items) : (void)0, (array)->items = NULL, \
     (array)->count = (array)->capacity = 0)

#define COUNT_OF(fixed) (sizeof(fixed) / sizeof *(fixed))

#endif
