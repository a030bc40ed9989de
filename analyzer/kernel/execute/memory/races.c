#include "kernel/execute/memory/races.h"

#include "kernel/execute/memory/sync.h"
#include "kernel/execute/state/hazards.h"

/* One granule of an access. */
struct race_probe {
    struct run_item *item;
    const struct run_bank *bank;
    const struct run_access *access;
    struct race_record record;
    enum run_fenced memory;
    uint64_t granule;
    const struct run_site *blamed; /* an access counts once against each other */
};

static const struct run_site *site_of(const struct race_probe *probe, struct race_record record)
{
    return probe->item->worker->run->program->sites.items[record.site];
}

static bool is_in_group(const struct run_group *group, struct race_record past)
{
    return past.item - group->first_item < group->item_count;
}

static uint64_t sub_group_of(const struct run_group *group, struct race_record record)
{
    return (record.item - group->first_item) / group->sub_group_size;
}

__attribute__((noinline)) static bool is_in_flight(const struct race_probe *probe,
                                                   struct race_record past)
{
    ARRAY_FOREACH (copy, &probe->item->group->copies)
        if (copy->time == past.time && site_of(probe, past)->is_copy)
            return !probe->access->site->is_copy || past.time != probe->record.time;
    return false;
}

/* By the item's own order or by barriers. Any item of the group may carry out a copy. */
static inline bool is_plainly_ordered(const struct race_probe *probe, struct race_record past)
{
    const struct run_group *group = probe->item->group;
    if (!is_in_group(group, past))
        return !past.time || probe->memory == FENCED_LOCAL;
    if (group->copies.count && is_in_flight(probe, past))
        return false;
    if (past.time < group->times.fenced[probe->memory])
        return true;
    if (probe->access->site->is_copy)
        return group->item_count == 1 || past.time == probe->record.time;
    if (past.item == probe->record.item)
        return true;
    if (!group->sub_group_times)
        return false;
    uint64_t own = sub_group_of(group, probe->record);
    return sub_group_of(group, past) == own &&
           past.time < group->sub_group_times[own].fenced[probe->memory];
}

static bool scope_reaches(const struct race_probe *probe, struct race_record past, unsigned scope)
{
    const struct run_group *group = probe->item->group;
    if (scope == SCOPE_SUB_GROUP)
        return is_in_group(group, past) &&
               sub_group_of(group, past) == sub_group_of(group, probe->record);
    return scope != SCOPE_ITEM && (scope != SCOPE_GROUP || is_in_group(group, past));
}

static enum execute_gap find_gap(const struct race_probe *probe, struct race_record past)
{
    const struct run_group *group = probe->item->group;
    const struct run_site *site = probe->access->site, *other = site_of(probe, past);
    if (run_action_is_atomic(past.action) && run_action_is_atomic(probe->record.action))
        return EXECUTE_NARROW_SCOPE;
    if (!is_in_group(group, past))
        return EXECUTE_OTHER_GROUP;
    if (is_in_flight(probe, past))
        return EXECUTE_NO_WAIT;
    if (past.time < group->times.any)
        return EXECUTE_NO_FENCE;
    uint64_t own = sub_group_of(group, probe->record);
    if (group->sub_group_times && past.time < group->sub_group_times[own].any)
        return sub_group_of(group, past) == own ? EXECUTE_NO_FENCE : EXECUTE_LOCK_STEP;
    return site->is_volatile && other->is_volatile ? EXECUTE_LOCK_STEP : EXECUTE_NO_BARRIER;
}

/* Before OpenCL 2.0, a volatile store was how a flag was raised or a lock given up. */
static bool is_signal(const struct race_probe *probe, const struct run_site *store,
                      const struct run_site *other)
{
    return store->is_volatile && store->action == EXECUTE_WRITES &&
           ((other->polls && other->function) ||
            (other->is_volatile && other->action == EXECUTE_READS &&
             probe->memory == FENCED_GLOBAL && probe->item->worker->run->program->may_wait));
}

static bool is_volatile_read_of(const struct run_site *read, const struct run_site *write)
{
    return read->is_volatile && read->action == EXECUTE_READS &&
           write->action == EXECUTE_WRITES_ATOMICALLY;
}

static enum execute_doubt find_doubt(const struct race_probe *probe, struct race_record past)
{
    const struct run_access *access = probe->access;
    const struct run_site *other = site_of(probe, past);
    uint64_t start = access->spot.view->start + access->spot.offset;
    uint64_t at = probe->granule << probe->bank->shift;
    if (past.action == EXECUTE_WRITES && access->stored) {
        /* Accesses of one size mostly coincide, and differ if any part does. */
        bool is_whole = other->size == access->size;
        uint64_t from = is_whole ? start : at;
        if (!memcmp(probe->bank->data + from, (const char *)access->stored + (from - start),
                    is_whole ? access->size : 1U << probe->bank->shift))
            return EXECUTE_SAME_VALUE;
    }
    if (is_signal(probe, other, access->site) || is_signal(probe, access->site, other))
        return EXECUTE_CUSTOMARY;
    if (is_volatile_read_of(other, access->site) || is_volatile_read_of(access->site, other))
        return EXECUTE_VOLATILE_READ;
    return past.is_inexact ? EXECUTE_INEXACT : EXECUTE_CERTAIN;
}

static struct run_witness recall(const struct race_probe *probe, struct race_record past)
{
    const struct run_access *access = probe->access;
    const struct run_site *site = site_of(probe, past);
    struct run_witness witness = {site, past.action, past.item, access->spot.offset, access->size};
    if (site->size != access->size) {
        witness.offset = (probe->granule << probe->bank->shift) - access->spot.view->start;
        witness.size = 1U << probe->bank->shift;
    }
    return witness;
}

/* The group that finishes last, after a fence or barrier, may reset the counter that told it so. */
static bool is_reset_by_last(const struct race_probe *probe, struct race_record past)
{
    const struct run_item *item = probe->item;
    return past.action == EXECUTE_WRITES_ATOMICALLY && probe->access->action == EXECUTE_WRITES &&
           (item->history.knowledge.fence_times[probe->memory] || item->group->history.meetings);
}

__attribute__((noinline)) static void judge(struct race_probe *probe, struct race_record past)
{
    struct run_item *item = probe->item;
    const struct run_access *access = probe->access;
    const struct run_site *other = site_of(probe, past);
    if (run_action_is_atomic(past.action) && run_action_is_atomic(probe->record.action) &&
        scope_reaches(probe, past, past.scope) && scope_reaches(probe, past, probe->record.scope))
        return;
    struct sync_past when = {past.item, past.time, probe->memory};
    if (other == probe->blamed ||
        (!is_in_flight(probe, past) && sync_orders(item, ORDER_STRICT, when)))
        return;
    struct run_hazard race = {
        EXECUTE_RACE,
        find_doubt(probe, past),
        find_gap(probe, past),
        access->spot.view->target,
        {recall(probe, past),
         {access->site, access->action, run_item_number(item), access->spot.offset, access->size}},
        {0}};
    if (!run_action_is_atomic(other->action))
        race.witnesses[0].action = run_action_writes(past.action) ? EXECUTE_WRITES : EXECUTE_READS;
    if (race.gap != EXECUTE_NARROW_SCOPE && race.gap != EXECUTE_NO_FENCE &&
        race.gap != EXECUTE_NO_WAIT && sync_orders(item, ORDER_LOOSE, when)) {
        if (is_reset_by_last(probe, past))
            return;
        race.gap = EXECUTE_NO_RELEASE;
        if (!race.doubt && !item->worker->run->program->has_memory_model)
            race.doubt = EXECUTE_CUSTOMARY;
    }
    if (race.doubt != EXECUTE_SAME_VALUE)
        probe->blamed = other;
    hazards_add_for(item, race);
}

static inline void check_against(struct race_probe *probe, const struct race_record *pair)
{
    for (unsigned i = 0; i < 2 && pair[i].time; i++)
        if (!is_plainly_ordered(probe, pair[i]))
            judge(probe, pair[i]);
}

/* Whatever would race with the old record races with the new one too. An atomic cannot stand for
 * a plain access, but where it is long past there may be no room for both. */
static inline bool is_superseded(const struct race_probe *probe, struct race_record old)
{
    return !old.time ||
           (is_plainly_ordered(probe, old) &&
            (run_action_is_atomic(old.action) || !run_action_is_atomic(probe->record.action) ||
             (probe->memory == FENCED_LOCAL &&
              old.time < probe->item->group->times.fenced[FENCED_LOCAL])));
}

/* Of two that are needed, the one from another group stays, as it races with more. */
static inline void remember(const struct race_probe *probe, struct race_record *pair)
{
    const struct run_group *group = probe->item->group;
    bool takes_first = is_superseded(probe, pair[0]) ||
                       (pair[1].time && is_in_group(group, pair[0]) &&
                        !is_in_group(group, pair[1]) && !is_superseded(probe, pair[1]));
    pair[!takes_first] = probe->record;
}

void races_check(struct run_item *item, const struct run_bank *bank,
                 const struct run_access *access)
{
    const struct run_site *site = access->site;
    /* Such a read means to see atomic writes, and does no harm if it sees an old value. */
    bool polls = access->action == EXECUTE_READS && site->polls;
    struct race_probe probe = {
        item,
        bank,
        access,
        {(uint32_t)run_item_number(item), item->worker->time, site->index % RACE_MAX_SITES,
         (polls ? EXECUTE_READS_ATOMICALLY : access->action) & 3U,
         (polls ? SCOPE_DEVICE : access->scope) & 7U, item->history.is_inexact},
        access->spot.view->target.space == EXECUTE_LOCAL ? FENCED_LOCAL : FENCED_GLOBAL,
        0,
        NULL};
    uint64_t start = access->spot.view->start + access->spot.offset;
    uint64_t end = (start + access->size) >> bank->shift;
    for (probe.granule = start >> bank->shift; probe.granule < end; probe.granule++) {
        struct race_cell *cell = &bank->cells[probe.granule];
        check_against(&probe, cell->writes);
        if (!run_action_writes(access->action)) {
            remember(&probe, cell->reads);
            continue;
        }
        check_against(&probe, cell->reads);
        if (access->action == EXECUTE_WRITES)
            *cell = (struct race_cell){.writes = {probe.record}};
        else
            remember(&probe, cell->writes);
    }
}
