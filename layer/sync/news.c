#include "sync/news.h"

#include "base/arena.h"
#include "record/record.h"
#include "record/thread.h"

enum { ITEMS_PER_NOTE = 32, MANY_SLOTS = 10 };

struct slot_points {
    struct point known, lineage;
};

struct digest {
    uint64_t number, written_ns;
    uint32_t width;
    struct slot_points slots[THREAD_CLOCK_SLOTS];
};

static struct {
    struct spin lock;
    uint64_t latest;
    struct digest kept[TRACE_DIGESTS]; /* by the remainder of the number */
    struct digest draft;
} digests;

/* Gathers items, and writes them a note at a time. */
struct notes {
    struct trace_sync sync;
    struct trace_knowledge items[ITEMS_PER_NOTE];
};

static void notes_flush(struct notes *notes)
{
    notes->sync.items = notes->items;
    if (notes->sync.count || notes->sync.recalls)
        record_note(&(struct trace_record){.kind = TRACE_SYNC, .sync = notes->sync});
    notes->sync.count = notes->sync.recalls = 0;
}

static void notes_add(struct notes *notes, struct slot_points points)
{
    struct point known = points.known, lineage = points.lineage;
    if (notes->sync.count + 2 > ITEMS_PER_NOTE)
        notes_flush(notes);
    bool is_one_item = known.ns && lineage.ns && known.actor == lineage.actor;
    if (lineage.ns)
        notes->items[notes->sync.count++] = (struct trace_knowledge){
            lineage.actor, is_one_item ? known.ns : lineage.ns, lineage.ns};
    if (known.ns && !is_one_item)
        notes->items[notes->sync.count++] = (struct trace_knowledge){known.actor, known.ns, 0};
}

static struct point if_new(const struct news *news, struct point point, uint64_t written_ns)
{
    return point.ns > written_ns && point.actor != news->self ? point : (struct point){0};
}

static struct slot_points news_in(const struct news *news, uint32_t slot)
{
    return (struct slot_points){if_new(news, news->known[slot], news->written[slot].known_ns),
                                if_new(news, news->lineage[slot], news->written[slot].lineage_ns)};
}

static bool is_empty(struct slot_points points)
{
    return !points.known.ns && !points.lineage.ns;
}

/* How a digest stands to the news. */
struct match {
    const struct digest *digest;
    bool is_known;  /* all of it, so that the actor may recall it */
    uint32_t slots; /* whose news it holds */
};

static bool holds(const struct digest *digest, uint32_t slot, struct slot_points points)
{
    const struct slot_points *own = &digest->slots[slot];
    return slot < digest->width && !is_empty(points) &&
           (!points.known.ns || points.known.ns == own->known.ns) &&
           (!points.lineage.ns || points.lineage.ns == own->lineage.ns);
}

static struct match match(const struct news *news, const struct digest *digest)
{
    struct match match = {digest, digest->number != 0, 0};
    for (uint32_t slot = 1; slot < digest->width; slot++) {
        const struct slot_points *points = &digest->slots[slot];
        match.is_known &= !if_new(news, points->known, news->known[slot].ns).ns &&
                          !if_new(news, points->lineage, news->lineage[slot].ns).ns;
        match.slots += holds(digest, slot, news_in(news, slot));
    }
    return match;
}

/* The new digest is `base`, which may be NULL, and the news: all, or those that `model` holds. */
static const struct digest *define(const struct news *news, const struct digest *base,
                                   const struct digest *model)
{
    struct digest *draft = &digests.draft;
    draft->number = ++digests.latest;
    draft->width = base && base->width > news->width ? base->width : news->width;
    struct notes notes = {.sync = {.defines = draft->number, .recalls = base ? base->number : 0}};
    if (base)
        thread_stamp_at(base->written_ns);
    for (uint32_t slot = 1; slot < draft->width; slot++) {
        struct slot_points points = news_in(news, slot), *own = &draft->slots[slot];
        *own = base && slot < base->width ? base->slots[slot] : (struct slot_points){0};
        if ((base && holds(base, slot, points)) || (model && !holds(model, slot, points)))
            continue;
        notes_add(&notes, points);
        own->known = points.known.ns ? points.known : own->known;
        own->lineage = points.lineage.ns ? points.lineage : own->lineage;
    }
    notes_flush(&notes);
    struct digest *kept = &digests.kept[draft->number % TRACE_DIGESTS];
    kept->number = draft->number;
    kept->written_ns = this_thread.latest_ns;
    kept->width = draft->width;
    for (uint32_t slot = 1; slot < draft->width; slot++)
        kept->slots[slot] = draft->slots[slot];
    return kept;
}

static const struct digest *find_or_define(const struct news *news, uint32_t slots)
{
    struct match known = {0}, other = {0};
    for (size_t i = 0; i < TRACE_DIGESTS; i++) {
        struct match candidate = match(news, &digests.kept[i]);
        struct match *best = candidate.is_known ? &known : &other;
        if (candidate.slots > best->slots)
            *best = candidate;
    }
    if (slots - known.slots < MANY_SLOTS)
        return known.digest;
    /* If each thread also has news of its own, only the common part is worth a digest. */
    if (slots - other.slots < MANY_SLOTS && other.digest)
        return define(news, NULL, other.digest);
    return define(news, known.digest, NULL);
}

static void recall_digest(const struct news *news, uint32_t slots)
{
    spin_lock(&digests.lock);
    const struct digest *digest = find_or_define(news, slots);
    /* The reader merges by time, and must meet the digest first. */
    thread_stamp_at(digest->written_ns);
    notes_flush(&(struct notes){.sync = {.recalls = digest->number, .has_slept = news->has_slept}});
    for (uint32_t slot = 1; slot < news->width; slot++)
        if (holds(digest, slot, news_in(news, slot)))
            news->written[slot] = (struct written){news->known[slot].ns, news->lineage[slot].ns};
    spin_unlock(&digests.lock);
}

void news_write(const struct news *news)
{
    uint32_t slots = 0;
    for (uint32_t slot = 1; news->width > MANY_SLOTS && slot < news->width; slot++)
        slots += !is_empty(news_in(news, slot));
    if (slots >= MANY_SLOTS)
        recall_digest(news, slots);
    struct notes notes;
    notes.sync = (struct trace_sync){.has_slept = news->has_slept};
    for (uint32_t slot = 1; slot < news->width; slot++) {
        notes_add(&notes, news_in(news, slot));
        news->written[slot] = (struct written){news->known[slot].ns, news->lineage[slot].ns};
    }
    notes_flush(&notes);
}

void news_after_fork(void)
{
    if (digests.latest || digests.lock.held)
        wipe(&digests, sizeof digests);
}
