#include "base/arena.h"

#include "base/words.h"

void *pool_keep(struct pool *pool, void *block)
{
    ARRAY_PUSH(&pool->blocks, block);
    return block;
}

const char *pool_text(struct pool *pool, const char *bytes)
{
    return bytes ? pool_keep(pool, words_inert(bytes)) : NULL;
}

const char *pool_copy(struct pool *pool, const char *bytes)
{
    return bytes ? pool_keep(pool, alloc_string(bytes)) : NULL;
}

void pool_absorb(struct pool *pool, struct pool *other)
{
    ARRAY_FOREACH (block, &other->blocks)
        pool_keep(pool, *block);
    ARRAY_FREE(&other->blocks);
}

void pool_free(struct pool *pool)
{
    ARRAY_FOREACH (block, &pool->blocks)
        free(*block);
    ARRAY_FREE(&pool->blocks);
}
