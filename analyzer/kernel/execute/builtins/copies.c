#include "kernel/execute/builtins/copies.h"

#include "kernel/execute/memory/access.h"
#include "kernel/execute/memory/sync.h"
#include "kernel/execute/memory/taints.h"
#include "kernel/execute/state/hazards.h"
#include "kernel/execute/state/views.h"

static void report_event(struct run_item *item, const struct run_site *site)
{
    hazards_add_for(item, (struct run_hazard){EXECUTE_INVALID_EVENT, .target = hazards_no_target,
                                              .witnesses = {run_witness_of(item, site)}});
}

/* The stride is on the side of global memory. It ends at the first element out of bounds. */
static void copy_elements(struct run_item *item, const struct run_site *site)
{
    const struct run *run = item->worker->run;
    uint64_t to = item->operands[COPY_TO], from = item->operands[COPY_FROM];
    uint64_t stride = item->operands[COPY_STRIDE] * site->size;
    bool gathers = access_space(item, to) == EXECUTE_LOCAL;
    for (uint64_t i = 0; i < item->operands[COPY_COUNT]; i++) {
        access_copy(item, site, to, from, site->size);
        if (!views_hold(views_locate(run, site->destination, to), site->size) ||
            !views_hold(views_locate(run, site->source, from), site->size))
            break;
        to += gathers ? site->size : stride;
        from += gathers ? stride : site->size;
    }
}

uint64_t copies_start(struct run_item *item, const struct run_site *site)
{
    struct run_group *group = item->group;
    uint64_t event = item->operands[COPY_EVENT];
    if (!event || event > group->history.last_event) {
        if (event)
            report_event(item, site);
        event = ++group->history.last_event;
    }
    ARRAY_PUSH(&group->copies, (struct run_copy){site, event, sync_advance(item->worker)});
    copy_elements(item, site);
    sync_advance(item->worker);
    return event;
}

/* Drivers let a kernel wait for an event twice, and for the zero of a copy that it left out. */
void copies_wait(struct run_item *item, const struct run_site *site, uint64_t count, uint64_t list)
{
    struct run_group *group = item->group;
    for (uint64_t i = 0; i < count; i++, list += sizeof(uint64_t)) {
        uint64_t event;
        memcpy(&event, access_read(item, site->source, list), sizeof event);
        if (!views_hold(views_locate(item->worker->run, site->source, list), sizeof event))
            break;
        if (item->taints[0] >= TAINT_FIRST_ORIGIN || event > group->history.last_event)
            report_event(item, site);
        size_t kept = 0;
        ARRAY_FOREACH (copy, &group->copies)
            if (copy->event != event)
                group->copies.items[kept++] = *copy;
        group->copies.count = kept;
    }
}

void copies_end_group(struct run *run, struct run_group *group)
{
    ARRAY_FOREACH (copy, &group->copies)
        if (!group->history.is_derailed)
            hazards_add(run,
                        (struct run_hazard){
                            EXECUTE_UNWAITED_COPY,
                            group->history.is_inexact ? EXECUTE_INEXACT : EXECUTE_CERTAIN,
                            .target = hazards_no_target,
                            .witnesses = {{copy->site, EXECUTE_CALLS, group->first_item, 0, 0}}});
    group->copies.count = 0;
}
