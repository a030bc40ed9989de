/* Memory that does not come from malloc, which may be the caller. Everything here keeps errno.
 *
 * A sanitizer in the program watches libc's memset and memcpy but cannot see a spin lock, so memory
 * that threads share is filled and copied with these functions instead. */
#ifndef CLRACE_BASE_ARENA_H
#define CLRACE_BASE_ARENA_H

#include "base/spin.h"

#include <stddef.h>
#include <stdint.h>

enum { ARENA_SIZES = 16, ARENA_SMALLEST = 32 };

/* Declares a static table that wipe can clear without touching its pages. */
#define WHOLE_PAGES _Alignas(4096)

/* Declares a variable that threads change often, away from those that every call only reads. */
#define BUSY _Alignas(64)

struct arena {
    size_t limit; /* on the bytes that it maps */
    size_t mapped;
    struct spin lock;
    char *next, *end;
    void *spare[ARENA_SIZES];
};

/* Zeroes, up to 1 MiB of them; NULL at the arena's limit. */
void *arena_take(struct arena *arena, size_t size);
/* `size` is the one that it was taken with. The block may be NULL. */
void arena_give(struct arena *arena, void *block, size_t size);
/* Makes room for `count` items in an array that has room for `*capacity`. Gives the array's new
 * place, or NULL and leaves it alone. */
void *arena_grow(struct arena *arena, void *items, uint32_t *capacity, size_t count, size_t size);
/* For the child of a fork: blocks that are out stay usable. */
void arena_restart(struct arena *arena);

/* Both are multiples of 8. */
void wipe(void *start, size_t size);
void copy_bytes(void *to, const void *from, size_t size);

#endif
