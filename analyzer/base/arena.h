/* Blocks that are freed together. A zeroed arena is empty. */
#ifndef CLRACE_BASE_ARENA_H
#define CLRACE_BASE_ARENA_H

#include "base/array.h"

struct arena {
    ARRAY(void *) blocks;
};

/* Takes over a block from malloc, and gives it back. */
void *arena_keep(struct arena *arena, void *block);
/* An inert copy of any bytes (see words_inert); NULL for NULL. */
const char *arena_text(struct arena *arena, const char *bytes);
/* A copy byte for byte; NULL for NULL. */
const char *arena_copy(struct arena *arena, const char *bytes);
/* Moves every block of `other` into `arena`. */
void arena_absorb(struct arena *arena, struct arena *other);
void arena_free(struct arena *arena);

#endif
