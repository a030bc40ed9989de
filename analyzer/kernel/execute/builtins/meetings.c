#include "kernel/execute/builtins/meetings.h"

#include "kernel/execute/builtins/copies.h"
#include "kernel/execute/builtins/numbers.h"
#include "kernel/execute/memory/access.h"
#include "kernel/execute/memory/quick.h"
#include "kernel/execute/memory/sync.h"
#include "kernel/execute/state/hazards.h"
#include "kernel/execute/state/items.h"
#include "kernel/execute/state/stop.h"
#include "kernel/execute/state/views.h"

enum { VALUE, WHOSE, RESULT }; /* operands */
enum { MIN_ENDLESS_MEETINGS_SHIFT = 10 };

/* A group or a sub-group, and the meeting of those who are at `site`. */
struct meeting_party {
    struct run_worker *worker;
    struct run_group *group;
    struct run_item **items;
    uint32_t count;
    const struct run_site *site;
};

static bool attends(const struct meeting_party *party, uint64_t index)
{
    const struct run_item *item = index < party->count ? party->items[index] : NULL;
    return item && item->state != ITEM_READY && item->meeting == party->site;
}

static void give(struct run_item *item, uint64_t value, run_taint taint)
{
    item->operands[RESULT] = value;
    item->taints[RESULT] = taint;
}

static void accumulate(const struct meeting_party *party)
{
    const struct run_site *site = party->site;
    uint64_t sum =
        site->meeting == RUN_BALLOT ? 0 : numbers_identity(site->operation, site->number);
    run_taint taint = 0;
    bool is_first = true;
    for (uint32_t i = 0; i < party->count; i++) {
        if (!attends(party, i))
            continue;
        struct run_item *item = party->items[i];
        uint64_t value = item->operands[VALUE];
        give(item, sum, taint);
        if (site->meeting == RUN_BALLOT)
            sum |= i - item->operands[WHOSE] < 32 && value ? 1U << i % 32 : 0;
        else if (is_first || site->meeting != RUN_FIRST)
            sum = is_first ? value : numbers_combine(site->operation, site->number, sum, value);
        if (is_first || site->meeting != RUN_FIRST)
            taint = run_derived_taint(taint, item->taints[VALUE]);
        is_first = false;
        if (site->meeting == RUN_SCAN_INCLUSIVE)
            give(item, sum, taint);
    }
    if (site->meeting != RUN_SCAN_INCLUSIVE && site->meeting != RUN_SCAN_EXCLUSIVE)
        for (uint32_t i = 0; i < party->count; i++)
            if (attends(party, i))
                give(party->items[i], sum, taint);
}

static void shuffle(const struct meeting_party *party)
{
    for (uint32_t i = 0; i < party->count; i++) {
        if (!attends(party, i))
            continue;
        uint64_t whose = party->items[i]->operands[WHOSE];
        if (attends(party, whose))
            give(party->items[i], party->items[whose]->operands[VALUE],
                 party->items[whose]->taints[VALUE]);
        else
            give(party->items[i], 0, TAINT_INEXACT);
    }
}

static void reduce_clusters(const struct meeting_party *party, uint64_t size)
{
    for (uint64_t first = 0; first < party->count; first += size) {
        struct meeting_party cluster = *party;
        cluster.items += first;
        cluster.count = (uint32_t)(party->count - first < size ? party->count - first : size);
        accumulate(&cluster);
    }
}

static void compute(const struct meeting_party *party, const struct run_item *first)
{
    if (party->site->meeting == RUN_SHUFFLE)
        shuffle(party);
    else if (party->site->meeting == RUN_REDUCE && first->operands[WHOSE])
        reduce_clusters(party, first->operands[WHOSE]);
    else if (party->site->meeting != RUN_BARRIER && party->site->meeting < RUN_COPY)
        accumulate(party);
}

/* The specification promises no order for the other functions, but every driver gives it. */
static unsigned fences_of(const struct run_item *item, const struct run_group *group)
{
    if (item->meeting->meeting != RUN_BARRIER)
        return item->meeting->meeting == RUN_COPY ? 0 : FENCE_BOTH;
    unsigned flags = (unsigned)item->operands[0] | group->history.fences;
    return flags | (flags & FENCE_IMAGES ? 1 << FENCED_GLOBAL : 0);
}

static void order(const struct meeting_party *party, struct run_barrier_times *times,
                  unsigned fences)
{
    times->any = sync_advance(party->worker);
    for (unsigned memory = 0; memory < FENCED_COUNT; memory++)
        if (fences & 1U << memory)
            times->fenced[memory] = times->any;
    sync_share(party->worker, party->items, party->count);
}

static bool has_same_operands(const struct run_item *a, const struct run_item *b)
{
    for (unsigned i = 0; i < RUN_MAX_OPERANDS; i++)
        if (a->meeting->uniform_operands & 1U << i && a->operands[i] != b->operands[i])
            return false;
    return true;
}

/* What follows a divergence is undefined, so the group's later hazards are not reported. */
static void check_agreement(const struct meeting_party *party, const struct run_item *first)
{
    struct run_group *group = party->group;
    bool is_consequence = group->history.is_derailed;
    uint32_t odd = party->count;
    for (uint32_t i = party->count; i-- > 0;) {
        const struct run_item *item = party->items[i];
        is_consequence |= item && item->history.is_derailed;
        if (item && attends(party, i) ? !has_same_operands(first, item)
                                      : !party->site->allows_absentees)
            odd = i;
    }
    if (odd == party->count)
        return;
    if (party->worker->windows) {
        stop_run(party->worker->run, STOP_SUSPECT);
        return;
    }
    const struct run_item *other = party->items[odd];
    uint64_t number = group->first_item + (uint64_t)(party->items + odd - group->items);
    struct run_hazard hazard = {
        attends(party, odd) ? EXECUTE_DIFFERING_ARGUMENTS : EXECUTE_DIVERGENCE,
        group->history.is_inexact ? EXECUTE_INEXACT : EXECUTE_CERTAIN, .target = hazards_no_target,
        .witnesses = {run_witness_of(first, party->site),
                      other ? run_witness_of(other, other->meeting)
                            : (struct run_witness){party->site, EXECUTE_ENDS, number, 0, 0}}};
    if (!is_consequence)
        hazards_add(party->worker->run, hazard);
    group->history.is_derailed = true;
}

/* Code that comes earlier goes first, so that those who took a detour catch up. */
static void settle_sub_group(struct meeting_party party, uint64_t number)
{
    struct run_item *first = NULL;
    for (uint32_t i = 0; i < party.count; i++) {
        struct run_item *item = party.items[i];
        if (item && item->state == ITEM_READY)
            return;
        if (item && item->state == ITEM_AT_SUB_GROUP &&
            (!first || item->meeting->index < first->meeting->index))
            first = item;
    }
    if (!first)
        return;
    party.site = first->meeting;
    check_agreement(&party, first);
    compute(&party, first);
    order(&party, &party.group->sub_group_times[number], fences_of(first, party.group));
    for (uint32_t i = 0; i < party.count; i++)
        if (attends(&party, i)) {
            party.items[i]->state = ITEM_READY;
            party.group->round.at_sub_group--;
        }
}

static void settle_group(struct run_worker *worker, struct run_group *group)
{
    const struct run_item *first = group->round.first_at_group;
    struct meeting_party party = {worker, group, group->items, group->item_count, first->meeting};
    if (group->round.is_mixed || group->ended)
        check_agreement(&party, first);
    compute(&party, first);
    unsigned fences = fences_of(first, group);
    if (first->meeting->meeting != RUN_COPY) {
        order(&party, &group->times, fences);
        group->history.fences = 0;
    }
    for (enum run_fenced memory = 0; worker->windows && memory < FENCED_COUNT; memory++)
        if (fences & 1U << memory)
            quick_pass_barrier(worker, group, memory);
    uint64_t limit = worker->run->turn_limit;
    if (++group->history.meetings > limit >> MIN_ENDLESS_MEETINGS_SHIFT &&
        group->history.meetings * group->item_count > limit)
        items_report_endless(group->items[first->index], first->meeting);
    group->round = (struct run_round){.is_everyone_ready = true};
}

void meetings_settle(struct run_worker *worker, struct run_group *group)
{
    if (group->round.at_group == group->item_count - group->ended) {
        settle_group(worker, group);
        return;
    }
    uint32_t size = (uint32_t)group->sub_group_size;
    for (uint32_t first = 0; group->round.at_sub_group && first < group->item_count;
         first += size) {
        uint32_t left = group->item_count - first;
        settle_sub_group((struct meeting_party){worker, group, group->items + first,
                                                left < size ? left : size, NULL},
                         first / size);
    }
}

void meetings_barrier(struct run_item *item, const struct run_site *site, uint64_t flags,
                      uint64_t scope)
{
    item->operands[0] = flags;
    item->operands[1] = scope;
    items_meet(item, site);
}

uint64_t meetings_attend(struct run_item *item, const struct run_site *site, uint64_t first,
                         uint64_t second)
{
    item->operands[VALUE] = first;
    item->operands[WHOSE] = second;
    if (!run_is_careful(item))
        item->taints[VALUE] = 0;
    items_meet(item, site);
    item->taints[VALUE] = item->taints[RESULT];
    return item->operands[RESULT];
}

uint64_t meetings_copy(struct run_item *item, const struct run_site *site)
{
    struct run_group *group = item->group;
    items_meet(item, site);
    if (group->history.copied_at != group->history.meetings) {
        group->history.copied_at = group->history.meetings;
        group->history.copy_event = copies_start(item, site);
    }
    return group->history.copy_event;
}

void meetings_wait(struct run_item *item, const struct run_site *site, uint64_t count,
                   uint64_t list)
{
    struct run_group *group = item->group;
    /* Each item has a list of its own, so it is the events that must agree. */
    uint64_t digest = 0;
    for (uint64_t i = 0, at = list, event; i < count; i++, at += sizeof event) {
        if (!views_hold(views_locate(item->worker->run, site->source, at), sizeof event))
            break;
        memcpy(&event, access_read(item, site->source, at), sizeof event);
        digest = digest * 31 + event;
    }
    item->operands[0] = count;
    item->operands[1] = digest;
    items_meet(item, site);
    if (group->history.copied_at != group->history.meetings) {
        group->history.copied_at = group->history.meetings;
        copies_wait(item, site, count, list);
    }
}
