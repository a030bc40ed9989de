/* The user's cache, under XDG_CACHE_HOME/clrace: private, bounded, and never needed. Entries are
 * replaced whole and carry a checksum, so any number of threads and processes may share it. */
#ifndef CLRACE_KERNEL_COMPILE_CACHE_H
#define CLRACE_KERNEL_COMPILE_CACHE_H

#include "kernel/compile/text.h"

/* Each has its own room, so that what can be worked out again never pushes out what cannot. */
enum cache_shelf { CACHE_ORIGINS, CACHE_RESULTS, CACHE_SHELF_COUNT };

enum { CACHE_SHELF_SIZE = 128 << 20, CACHE_MAX_ENTRY = CACHE_SHELF_SIZE / 4 };

struct cache_key {
    char name[65];
};

/* A key is a digest that no trace can make collide. Start one with g_checksum_new(CACHE_DIGEST). */
#define CACHE_DIGEST G_CHECKSUM_SHA256
void cache_digest(GChecksum *digest, const void *bytes, size_t size);
/* Frees the digest. */
struct cache_key cache_key_of(GChecksum *digest);

/* No data if the entry is missing or damaged. */
struct text cache_get(enum cache_shelf shelf, struct cache_key key);
void cache_put(enum cache_shelf shelf, struct cache_key key, struct text entry);

/* Waits, though not for ever, while another works out this result. Gives a handle to unlock. */
int cache_lock(struct cache_key key);
void cache_unlock(int lock);

#endif
