#include "stack/trails.h"

#include "base/arena.h"
#include "base/hash.h"
#include "base/pages.h"
#include "record/log.h"
#include "record/thread.h"

enum { BUCKET_BITS = 9, SPACE_WORDS = 32 << 10 };

/* When the space is full it starts afresh. Only the pages in use count. */
struct trails {
    size_t used;
    struct trail *buckets[1 << BUCKET_BITS];
    uint64_t space[SPACE_WORDS];
};

static struct trail **bucket_of(struct trails *trails, struct trail_key key)
{
    return &trails->buckets[spread(key.hash + (uintptr_t)key.start, BUCKET_BITS)];
}

static const struct trail *find(struct trails *trails, struct trail_key key)
{
    const struct trail *trail = *bucket_of(trails, key);
    while (trail && (trail->key.hash != key.hash || trail->key.start != key.start))
        trail = trail->older;
    return trail;
}

static size_t words_for(size_t word_count)
{
    return (sizeof(struct trail) + word_count * sizeof(struct trail_word)) / sizeof(uint64_t);
}

/* Trails from one start form a tree: the word at which the stack leaves one, such as the return
 * address into another caller of the same wrapper, leads to the next to try. */
const struct walk *trails_recall(struct trail_key *key)
{
    struct trails *trails = this_thread.log ? this_thread.log->trails.pages : NULL;
    for (const struct trail *trail; trails && (trail = find(trails, *key));) {
        const struct trail_word *word = trail->words, *end = word + trail->word_count;
        while (word < end && *word->address == word->value)
            word++;
        if (word == end)
            return &trail->walk;
        key->hash = mix(key->hash + (uintptr_t)word, *word->address);
    }
    return NULL;
}

struct trail *trails_draft(struct trail_key key)
{
    struct thread_log *log = this_thread.log;
    if (log && !log->trails.pages)
        log->trails = (struct log_table){pages_map(sizeof(struct trails)), sizeof(struct trails)};
    struct trails *trails = log ? log->trails.pages : NULL;
    if (!trails)
        return NULL;
    if (trails->used + words_for(TRAIL_MOST_WORDS) > SPACE_WORDS) {
        wipe(trails->buckets, sizeof trails->buckets);
        trails->used = 0;
    }
    struct trail *draft = (struct trail *)&trails->space[trails->used];
    *draft = (struct trail){.key = key};
    return draft;
}

void trails_keep(struct trail *draft, const struct walk *walk)
{
    if (!draft || draft->word_count > TRAIL_MOST_WORDS)
        return;
    struct trails *trails = this_thread.log->trails.pages;
    struct trail **bucket = bucket_of(trails, draft->key);
    draft->walk = *walk;
    draft->older = *bucket;
    *bucket = draft;
    trails->used += words_for(draft->word_count);
}
