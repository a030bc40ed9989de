#include "kernel/execute/state/hazards.h"

#include "base/table.h"
#include "kernel/execute/state/geometry.h"
#include "kernel/execute/state/stop.h"

enum { MAX_HAZARDS = 1000 };

const struct execute_target hazards_no_target = {.argument = EXECUTE_NONE, .object = EXECUTE_NONE};

struct hazard_entry {
    UT_hash_handle hh;
    uint64_t key, count;
    struct run_hazard first;
};

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
    return hash ^ hash >> 29;
}

static uint64_t line_key(const struct run_site *site)
{
    return site ? mix(mix(1, (uintptr_t)site->place.file), site->place.line) : 0;
}

/* Uninitialised bytes are reported at their first use only. */
static uint64_t key_of(const struct run_hazard *hazard)
{
    uint64_t lines = line_key(hazard->witnesses[1].site);
    if (hazard->kind != EXECUTE_UNINITIALIZED)
        lines += line_key(hazard->witnesses[0].site);
    return mix(mix(mix(1, hazard->kind), (uintptr_t)hazard->target.name), lines);
}

void hazards_add(struct run *run, struct run_hazard hazard)
{
    if (run->is_parallel) {
        stop_run(run, STOP_OVER_LIMIT);
        return;
    }
    if (!hazard.doubt && run->is_size_guessed)
        hazard.doubt = EXECUTE_GUESSED_SIZE;
    uint64_t key = key_of(&hazard);
    struct hazard_entry *entry;
    TABLE_FIND(run->hazards, &key, entry);
    if (!entry && HASH_COUNT(run->hazards) == MAX_HAZARDS) {
        stop_explained(run, STOP_UNCHECKED, "mend those that are reported",
                       "the launch has over %d different hazards", MAX_HAZARDS);
        return;
    }
    if (!entry) {
        entry = NEW(struct hazard_entry);
        *entry = (struct hazard_entry){.key = key, .first = hazard};
        TABLE_ADD(run->hazards, key, entry);
    }
    if (entry->first.doubt && !hazard.doubt)
        entry->first = hazard;
    entry->count++;
}

void hazards_add_for(struct run_item *item, struct run_hazard hazard)
{
    if (!run_is_careful(item))
        stop_item(item, STOP_SUSPECT);
    bool is_consequence = item->history.is_derailed && hazard.kind != EXECUTE_RACE &&
                          hazard.kind != EXECUTE_UNINITIALIZED;
    if (is_consequence || item->group->history.is_derailed)
        return;
    /* What one item skips, another finds unwritten. */
    if (item->history.is_inexact ||
        (hazard.kind == EXECUTE_UNINITIALIZED && item->group->history.is_inexact))
        hazard.doubt = hazard.doubt ? hazard.doubt : EXECUTE_INEXACT;
    hazards_add(item->worker->run, hazard);
}

/* A read that races with the write meant to come first finds nothing written. */
static bool follows_from_race(const struct run *run, const struct run_hazard *hazard)
{
    if (hazard->kind != EXECUTE_UNINITIALIZED || !hazard->witnesses[1].site)
        return false;
    uint64_t line = line_key(hazard->witnesses[1].site);
    for (const struct hazard_entry *entry = run->hazards; entry; entry = entry->hh.next) {
        const struct run_hazard *race = &entry->first;
        if (race->kind == EXECUTE_RACE && race->target.name == hazard->target.name &&
            race->doubt != EXECUTE_SAME_VALUE &&
            (line_key(race->witnesses[0].site) == line ||
             line_key(race->witnesses[1].site) == line))
            return true;
    }
    return false;
}

static struct execute_hazard publish(const struct run *run, const struct hazard_entry *entry)
{
    const struct run_hazard *first = &entry->first;
    struct execute_hazard hazard = {first->kind, first->doubt, first->gap, first->target,
                                    .count = entry->count};
    for (size_t i = 0; i < COUNT_OF(first->witnesses) && first->witnesses[i].site; i++) {
        const struct run_witness *witness = &first->witnesses[i];
        bool has_ended = witness->action == EXECUTE_ENDS;
        struct execute_event *event = &hazard.events[hazard.event_count++];
        *event = (struct execute_event){.action = witness->action,
                                        .function = has_ended ? NULL : witness->site->function,
                                        .place = has_ended ? NULL : run_place_of(witness->site),
                                        .offset = (int64_t)witness->offset,
                                        .size = witness->size};
        memcpy(event->texel, first->texel, sizeof event->texel);
        geometry_identify(run, witness->item, event);
    }
    return hazard;
}

void hazards_collect(struct run *run, struct execute_result *result)
{
    struct execute_hazard *hazards =
        arena_keep(&run->arena, alloc_zeroed(HASH_COUNT(run->hazards), sizeof *hazards));
    result->hazards = hazards;
    for (const struct hazard_entry *entry = run->hazards; entry; entry = entry->hh.next)
        if (!follows_from_race(run, &entry->first))
            hazards[result->hazard_count++] = publish(run, entry);
    TABLE_CLEAR(run->hazards, free);
}
