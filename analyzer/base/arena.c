#include "base/arena.h"

#include "base/words.h"

void *arena_keep(struct arena *arena, void *block)
{
    ARRAY_PUSH(&arena->blocks, block);
    return block;
}

const char *arena_text(struct arena *arena, const char *bytes)
{
    return bytes ? arena_keep(arena, words_inert(bytes)) : NULL;
}

const char *arena_copy(struct arena *arena, const char *bytes)
{
    return bytes ? arena_keep(arena, alloc_string(bytes)) : NULL;
}

void arena_absorb(struct arena *arena, struct arena *other)
{
    ARRAY_FOREACH (block, &other->blocks)
        arena_keep(arena, *block);
    ARRAY_FREE(&other->blocks);
}

void arena_free(struct arena *arena)
{
    ARRAY_FOREACH (block, &arena->blocks)
        free(*block);
    ARRAY_FREE(&arena->blocks);
}
