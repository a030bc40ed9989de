#include "model/order/actor.h"

#include <utlist.h>

static void drop_snapshot(const struct snapshot *snapshot)
{
    clock_drop(snapshot->clock);
    clock_drop(snapshot->lineage);
}

/* Drops every other snapshot of the first `count`; its successor takes over its span. */
static void thin(struct actor *actor, size_t count)
{
    struct snapshot *items = actor->snapshots.items;
    size_t kept = 0;
    for (size_t i = 0; i < actor->snapshots.count; i++) {
        if (i + 1 < count && i % 2 == 1) {
            items[i + 1].from_ns = items[i].from_ns;
            drop_snapshot(&items[i]);
        } else {
            items[kept++] = items[i];
        }
    }
    actor->snapshots.count = kept;
}

void actor_publish(struct actor *actor)
{
    struct snapshot fresh = {actor->stamp.at, actor->stamp.at, actor->stamp,
                             clock_share(actor->order.guaranteed), clock_share(actor->lineage)};
    if (actor->snapshots.count > 0) {
        struct snapshot *previous = actor_latest(actor);
        /* Locks tell a thread's callbacks apart only by time: a later one implies the earlier. */
        if (actor->runs_callbacks) {
            clock_join(&fresh.clock, previous->clock);
            if (previous->last.timeline != actor->stamp.timeline)
                clock_raise(&fresh.clock, previous->last);
        }
        if (previous->clock == fresh.clock && previous->lineage == fresh.lineage &&
            previous->last.timeline == fresh.last.timeline) {
            drop_snapshot(&fresh);
            return;
        }
    }
    size_t kept = clock_bytes > CLOCK_KEPT_BYTES / 2 ? ACTOR_FEW_SNAPSHOTS : ACTOR_KEPT_SNAPSHOTS;
    if (actor->snapshots.count >= kept)
        thin(actor, actor->snapshots.count - kept / 2);
    ARRAY_PUSH(&actor->snapshots, fresh);
}

struct actor *actors_find(const struct actors *actors, uint64_t id)
{
    struct actor *actor = actors->shortcuts[id % ACTORS_SHORTCUTS];
    if (actor && actor->id == id)
        return actor;
    TABLE_FIND(actors->table, &id, actor);
    return actor;
}

static struct actor *find_or_add(struct actors *actors, uint32_t id, uint64_t now)
{
    struct actor *actor = actors_find(actors, id);
    if (actor || HASH_COUNT(actors->table) - actors->ended_count >= ACTORS_MAX_ALIVE)
        return actor;
    actor = NEW(struct actor);
    actor->id = id;
    actor->first_ns = now;
    TABLE_ADD(actors->table, id, actor);
    actors->shortcuts[id % ACTORS_SHORTCUTS] = actor;
    return actor;
}

struct actor *actors_step(struct actors *actors, struct timelines *timelines, uint32_t id,
                          uint64_t now)
{
    struct actor *actor = actors->current;
    if (!actor || actor->id != id)
        actor = actors->current = find_or_add(actors, id, now);
    if (!actor)
        return NULL;
    bool starts_timeline = stamp_is_retired(actor->stamp);
    struct stamp stamp = actor->stamp =
        timelines_advance(timelines, actor->stamp, TIMELINE_HOST, now);
    if (starts_timeline)
        actor_publish(actor);
    actor_latest(actor)->last.at = stamp.at;
    return actor;
}

void actor_tell(const struct actor *actor, struct clock **clock)
{
    clock_join(clock, actor->order.guaranteed);
    clock_raise(clock, actor->stamp);
}

void actor_reset(struct actor *actor, struct timelines *timelines)
{
    order_clear(&actor->order);
    clock_drop(actor->lineage);
    actor->lineage = NULL;
    if (!stamp_is_retired(actor->stamp))
        timelines_finish(timelines, actor->stamp.timeline);
    actor->stamp = (struct stamp){0};
}

static void destroy(struct actor *actor)
{
    order_clear(&actor->order);
    clock_drop(actor->lineage);
    ARRAY_FOREACH (snapshot, &actor->snapshots)
        drop_snapshot(snapshot);
    ARRAY_FREE(&actor->snapshots);
    free(actor);
}

static void forget_oldest(struct actors *actors)
{
    struct actor *actor = actors->ended;
    DL_DELETE(actors->ended, actor);
    actors->ended_count--;
    actor->has_ended = false;
    if (actor->call || actor->callback || actor == actors->current)
        return;
    clock_join(&actors->forgotten, actor_latest(actor)->clock);
    clock_raise(&actors->forgotten, actor_latest(actor)->last);
    HASH_DELETE(hh, actors->table, actor);
    if (actors->shortcuts[actor->id % ACTORS_SHORTCUTS] == actor)
        actors->shortcuts[actor->id % ACTORS_SHORTCUTS] = NULL;
    destroy(actor);
}

void actors_end(struct actors *actors, struct timelines *timelines, struct actor *actor)
{
    timelines_finish(timelines, actor->stamp.timeline);
    while (actor->snapshots.count > ACTOR_FEW_SNAPSHOTS)
        thin(actor, actor->snapshots.count);
    if (actor->has_ended)
        return;
    actor->has_ended = true;
    DL_APPEND(actors->ended, actor);
    if (++actors->ended_count > ACTORS_KEPT_ENDED)
        forget_oldest(actors);
}

void actors_free(struct actors *actors)
{
    TABLE_CLEAR(actors->table, destroy);
    clock_drop(actors->forgotten);
    for (size_t i = 0; i < ACTORS_DIGESTS; i++) {
        clock_drop(actors->digests[i].known);
        clock_drop(actors->digests[i].lineage);
    }
}
