#include "base/arena.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { SLAB_SIZE = ARENA_SMALLEST << (ARENA_SIZES - 1), WORTH_UNMAPPING = 32768 };

typedef uint64_t __attribute__((may_alias)) any_word;

static bool drop_pages(void *start, size_t size)
{
    if (size < WORTH_UNMAPPING || ((uintptr_t)start | size) % (size_t)getpagesize() != 0)
        return false;
    int saved_errno = errno;
    bool dropped = syscall(SYS_madvise, start, size, MADV_DONTNEED) == 0;
    errno = saved_errno;
    return dropped;
}

void wipe(void *start, size_t size)
{
    if (drop_pages(start, size))
        return;
    volatile any_word *words = start;
    for (size_t i = 0; i < size / sizeof *words; i++)
        words[i] = 0;
}

void copy_bytes(void *to, const void *from, size_t size)
{
    for (size_t i = 0; i < size; i++)
        ((volatile char *)to)[i] = ((const char *)from)[i];
}

static unsigned size_class(size_t size)
{
    unsigned rank = 0;
    while (((size_t)ARENA_SMALLEST << rank) < size)
        rank++;
    return rank;
}

static bool add_slab(struct arena *arena)
{
    if (arena->limit - arena->mapped < SLAB_SIZE)
        return false;
    int saved_errno = errno;
    long slab = syscall(SYS_mmap, NULL, (size_t)SLAB_SIZE, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, (off_t)0);
    errno = saved_errno;
    if (slab == -1)
        return false;
    arena->mapped += SLAB_SIZE;
    arena->next = (char *)slab;
    arena->end = arena->next + SLAB_SIZE;
    return true;
}

/* Cuts from the end, where a block can be aligned to its size within the slab. */
static void *cut(struct arena *arena, size_t size)
{
    if ((size_t)(arena->end - arena->next) < size && !add_slab(arena))
        return NULL;
    arena->end = arena->next + ((size_t)(arena->end - arena->next) / size - 1) * size;
    return arena->end;
}

void *arena_take(struct arena *arena, size_t size)
{
    if (size > SLAB_SIZE)
        return NULL;
    unsigned rank = size_class(size);
    spin_lock(&arena->lock);
    void **block = arena->spare[rank];
    if (block) {
        arena->spare[rank] = *block;
        *block = NULL;
    } else {
        block = cut(arena, (size_t)ARENA_SMALLEST << rank);
    }
    spin_unlock(&arena->lock);
    return block;
}

void arena_give(struct arena *arena, void *block, size_t size)
{
    if (!block)
        return;
    unsigned rank = size_class(size);
    wipe(block, (size_t)ARENA_SMALLEST << rank);
    spin_lock(&arena->lock);
    *(void **)block = arena->spare[rank];
    arena->spare[rank] = block;
    spin_unlock(&arena->lock);
}

void *arena_grow(struct arena *arena, void *items, uint32_t *capacity, size_t count, size_t size)
{
    if (count <= *capacity)
        return items;
    size_t larger = *capacity ? *capacity : 4;
    while (larger < count)
        larger *= 2;
    void *moved = arena_take(arena, larger * size);
    if (!moved)
        return NULL;
    copy_bytes(moved, items, *capacity * size);
    arena_give(arena, items, *capacity * size);
    *capacity = (uint32_t)larger;
    return moved;
}

void arena_restart(struct arena *arena)
{
    size_t limit = arena->limit;
    wipe(arena, sizeof *arena);
    arena->limit = limit;
}
