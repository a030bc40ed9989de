/* A thread's recent walks. Where a walk leads depends only on where it starts and on the words of
 * the stack that it reads, so comparing those words does the work of walking again. */
#ifndef CLRACE_STACK_TRAILS_H
#define CLRACE_STACK_TRAILS_H

#include "stack/walk.h"

/* Enough for the deepest stack that is recorded, with a frame pointer in each frame. */
enum { TRAIL_MOST_WORDS = 288 };

struct trail_key {
    const void *start;
    uint64_t hash;
};

struct trail {
    struct trail *older; /* in its bucket */
    struct trail_key key;
    struct walk walk;
    size_t word_count;
    /* In the order of the walk, so each address is valid if the words before it still match. */
    struct trail_word {
        const uint64_t *address;
        uint64_t value;
    } words[];
};

/* The hash starts as that of all else that decides the walk. If the walk is not known, this gives
 * NULL and leaves the key under which to keep it. */
const struct walk *trails_recall(struct trail_key *key);

/* Room for a new trail, which is not kept before trails_keep. NULL without memory. */
struct trail *trails_draft(struct trail_key key);
void trails_keep(struct trail *draft, const struct walk *walk);

/* Reads a word that decides the walk. The draft may be NULL. */
static inline uint64_t trail_read(struct trail *draft, const uint64_t *address)
{
    if (draft && draft->word_count++ < TRAIL_MOST_WORDS)
        draft->words[draft->word_count - 1] = (struct trail_word){address, *address};
    return *address;
}

#endif
