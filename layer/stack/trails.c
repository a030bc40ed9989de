#include "stack/trails.h"

#include "host/arena.h"
#include "record/log.h"
#include "record/system.h"
#include "record/thread.h"

enum { BUCKET_BITS = 8, MOST_TRIES = 8, SPACE_WORDS = 32 << 10 };

/* When the space is full it starts afresh. Only the pages in use count. */
struct trails {
    size_t used;
    struct trail *buckets[1 << BUCKET_BITS];
    uint64_t space[SPACE_WORDS];
};

static struct trail **bucket_of(struct trails *trails, const struct walk *walk, const void *start)
{
    return &trails->buckets[spread((uintptr_t)start * 31 + (uintptr_t)walk->entry, BUCKET_BITS)];
}

static size_t words_for(size_t word_count)
{
    return (sizeof(struct trail) + word_count * sizeof(struct trail_word)) / sizeof(uint64_t);
}

static bool still_holds(const struct trail *trail)
{
    for (size_t i = 0; i < trail->word_count; i++)
        if (*trail->words[i].address != trail->words[i].value)
            return false;
    return true;
}

bool trails_recall(struct walk *walk, const void *start, uint64_t epoch)
{
    struct trails *trails = this_thread.log ? this_thread.log->trails.pages : NULL;
    const struct trail *trail = trails ? *bucket_of(trails, walk, start) : NULL;
    for (int tries = 0; trail && tries < MOST_TRIES; trail = trail->older, tries++) {
        if (trail->start == start && trail->epoch == epoch && trail->walk.limit == walk->limit &&
            still_holds(trail)) {
            *walk = trail->walk;
            return true;
        }
    }
    return false;
}

struct trail *trails_draft(const void *start, uint64_t epoch)
{
    struct thread_log *log = this_thread.log;
    if (log && !log->trails.pages)
        log->trails =
            (struct log_table){system_pages(sizeof(struct trails)), sizeof(struct trails)};
    struct trails *trails = log ? log->trails.pages : NULL;
    if (!trails)
        return NULL;
    if (trails->used + words_for(TRAIL_MOST_WORDS) > SPACE_WORDS) {
        wipe(trails->buckets, sizeof trails->buckets);
        trails->used = 0;
    }
    struct trail *draft = (struct trail *)&trails->space[trails->used];
    *draft = (struct trail){.start = start, .epoch = epoch};
    return draft;
}

void trails_keep(struct trail *draft, const struct walk *walk)
{
    if (!draft || draft->word_count > TRAIL_MOST_WORDS)
        return;
    struct trails *trails = this_thread.log->trails.pages;
    struct trail **bucket = bucket_of(trails, walk, draft->start);
    draft->walk = *walk;
    draft->older = *bucket;
    *bucket = draft;
    trails->used += words_for(draft->word_count);
}
