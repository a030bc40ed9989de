#include "model/order/host_sync.h"

#include "base/invariant.h"

static const struct snapshot *snapshot_at(const struct actor *actor, uint64_t time)
{
    const struct snapshot *snapshot = actor_latest(actor);
    while (snapshot > actor->snapshots.items && snapshot->from_ns > time)
        snapshot--;
    return snapshot;
}

static struct stamp stamp_at(const struct snapshot *snapshot, uint64_t time)
{
    return (struct stamp){snapshot->last.timeline,
                          time < snapshot->last.at ? time : snapshot->last.at};
}

/* An actor or a digest. */
struct learner {
    struct clock **known, **lineage;
    const struct actor *actor; /* NULL for a digest */
    uint32_t cursor;
};

/* Whoever knows a thread's step knows what the thread knew then. */
static bool is_implied(const struct actor *actor, const struct snapshot *snapshot, uint64_t known)
{
    return !actor->runs_callbacks && snapshot->made_ns > snapshot->last.timeline->floor &&
           snapshot->made_ns <= known;
}

/* A wide clock that implies all of the actor's takes its place without being compared with it. */
static void absorb(const struct learner *learner, struct clock **into, struct clock *clock)
{
    const struct snapshot *own = learner->actor ? actor_latest(learner->actor) : NULL;
    if (own && clock_is_branch(clock) &&
        *into == (into == learner->known ? own->clock : own->lineage) &&
        is_implied(learner->actor, own, clock_reach(clock, own->last.timeline)))
        clock_replace(into, clock_share(clock));
    else
        clock_join(into, clock);
}

static void learn(const struct actors *actors, struct learner *learner,
                  const struct trace_knowledge *item)
{
    const struct actor *other = actors_find(actors, item->actor);
    if (!other) {
        clock_join(learner->known, actors->forgotten);
        return;
    }
    /* When threads have shared a slot in the layer, the record names only the last of them. */
    if (item->by_lineage_ns) {
        const struct snapshot *then = snapshot_at(other, item->by_lineage_ns);
        absorb(learner, learner->lineage, then->lineage);
        clock_raise(learner->lineage, stamp_at(then, item->by_lineage_ns));
    }
    const struct snapshot *snapshot = snapshot_at(other, item->until_ns);
    struct stamp stamp = stamp_at(snapshot, item->until_ns);
    uint64_t known = clock_reach_next(*learner->known, stamp.timeline, &learner->cursor);
    if (!is_implied(other, snapshot, known)) {
        /* A snapshot that took over an earlier span must not pass on its actor's later steps. */
        if (clock_reach(snapshot->clock, stamp.timeline) > stamp.at)
            clock_join_except(learner->known, snapshot->clock, stamp.timeline, NULL);
        else
            absorb(learner, learner->known, snapshot->clock);
    }
    if (stamp.at > known)
        clock_raise(learner->known, stamp);
}

static void learn_items(const struct actors *actors, struct learner *learner,
                        const struct trace_sync *sync)
{
    /* The latest to release usually knew all the others, which makes the rest cheap. */
    const struct trace_knowledge *newest = sync->items;
    for (size_t i = 1; i < sync->count; i++)
        if (sync->items[i].until_ns > newest->until_ns)
            newest = &sync->items[i];
    if (sync->count > 0)
        learn(actors, learner, newest);
    for (size_t i = 0; i < sync->count; i++)
        if (&sync->items[i] != newest)
            learn(actors, learner, &sync->items[i]);
}

static struct learner open_digest(struct actors *actors, uint64_t number)
{
    struct digest *digest = &actors->digests[number % ACTORS_DIGESTS];
    if (digest->number != number) {
        clock_drop(digest->known);
        clock_drop(digest->lineage);
        *digest = (struct digest){.number = number};
    }
    return (struct learner){.known = &digest->known, .lineage = &digest->lineage};
}

bool actors_synchronise(struct actors *actors, struct actor *actor, const struct trace_sync *sync)
{
    INVARIANT(actor != NULL);
    struct learner learner =
        sync->defines ? open_digest(actors, sync->defines)
                      : (struct learner){&actor->order.guaranteed, &actor->lineage, actor, 0};
    const struct digest *recalled = &actors->digests[sync->recalls % ACTORS_DIGESTS];
    if (sync->recalls && recalled->number == sync->recalls) {
        absorb(&learner, learner.known, recalled->known);
        absorb(&learner, learner.lineage, recalled->lineage);
    }
    learn_items(actors, &learner, sync);
    if (learner.actor)
        actor_publish(actor);
    return !sync->recalls || recalled->number == sync->recalls;
}
