/* Blocks that are freed together. A zeroed pool is empty. */
#ifndef CLRACE_BASE_ARENA_H
#define CLRACE_BASE_ARENA_H

#include "base/array.h"

struct pool {
    ARRAY(void *) blocks;
};

/* Takes over a block from malloc, and gives it back. */
void *pool_keep(struct pool *pool, void *block);
/* An inert copy of any bytes (see words_inert); NULL for NULL. */
const char *pool_text(struct pool *pool, const char *bytes);
/* A copy byte for byte; NULL for NULL. */
const char *pool_copy(struct pool *pool, const char *bytes);
/* Moves every block of `other` into `pool`. */
void pool_absorb(struct pool *pool, struct pool *other);
void pool_free(struct pool *pool);

#endif
