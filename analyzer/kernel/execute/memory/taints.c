#include "kernel/execute/memory/taints.h"

#include "kernel/execute/state/hazards.h"
#include "kernel/execute/state/stop.h"

/* Past the first limit, a line that has an origin gets no second one. */
enum { MANY_ORIGINS = 24000, MAX_ORIGINS = TAINT_ABSENT / 2 - TAINTS_MAX_PLAIN_VARIABLES - 4 };

static size_t add_origin(struct run_worker *worker, struct run_origin origin)
{
    const struct run_origin *origins = worker->origins.items;
    size_t count = worker->origins.count;
    for (size_t i = MANY_ORIGINS; i < count; i++)
        if (origins[i].read.site == origin.read.site || i == MAX_ORIGINS - 1)
            return i;
    if (count && origins[count - 1].read.site == origin.read.site &&
        origins[count - 1].read.item == origin.read.item &&
        origins[count - 1].read.offset == origin.read.offset)
        return count - 1;
    ARRAY_PUSH(&worker->origins, origin);
    return count;
}

run_taint taints_fetch(struct run_item *item, const struct run_access *read, run_taint taint)
{
    const struct run_view *view = read->spot.view;
    if (taint < TAINT_ABSENT)
        return taint;
    if (!run_is_careful(item))
        stop_item(item, STOP_SUSPECT);
    if (taint == TAINT_ABSENT) {
        stop_explained(item->worker->run, STOP_UNCHECKED, "run with --level full",
                       "the kernel reads '%.200s', whose contents were not captured",
                       view->target.name ? view->target.name : "memory");
        stop_item(item, STOP_UNCHECKED);
    }
    struct run_origin origin = {
        view, {read->site, read->action, run_item_number(item), read->spot.offset, read->size}};
    return taints_of_origin(TAINTS_MAX_PLAIN_VARIABLES + add_origin(item->worker, origin));
}

/* A hazard with its target and its read, but no use yet. */
static struct run_hazard trace_back(const struct run_worker *worker, run_taint taint)
{
    size_t number = (size_t)(taint - TAINT_FIRST_ORIGIN) / 2;
    struct run_hazard hazard = {EXECUTE_UNINITIALIZED, .target = hazards_no_target};
    if (number < TAINTS_MAX_PLAIN_VARIABLES) {
        const struct run_plain_variable *variable =
            &worker->run->program->plain_variables.items[number];
        hazard.target.name = variable->name;
        hazard.target.size = variable->size;
    } else {
        const struct run_origin *origin =
            &worker->origins.items[number - TAINTS_MAX_PLAIN_VARIABLES];
        hazard.target = origin->view->target;
        hazard.witnesses[1] = origin->read;
    }
    return hazard;
}

static void report(struct run_item *item, struct run_witness use, run_taint taint)
{
    struct run_hazard hazard = trace_back(item->worker, taint);
    hazard.witnesses[0] = use;
    hazards_add_for(item, hazard);
}

void taints_use(struct run_item *item, const struct run_site *site, uint64_t taint)
{
    if (taint == TAINT_INEXACT)
        item->history.is_inexact = item->group->history.is_inexact = true;
    if (taint < TAINT_FIRST_ORIGIN)
        return;
    report(item, run_witness_of(item, site), (run_taint)taint);
    item->history.is_derailed = true;
    item->history.is_lost = site->action == EXECUTE_ADDRESSES;
}

/* A result of arithmetic is a hazard when it leaves the kernel. Origins end with their group, so of
 * a copy global memory only keeps that its bytes are unset. */
static void store_globally(struct run_item *item, const struct run_access *write, run_taint *bytes,
                           const run_taint *lanes, size_t lane_size)
{
    run_taint result = 0;
    for (size_t i = 0; i < write->size / lane_size; i++)
        if (lanes[i] >= TAINT_FIRST_ORIGIN && !(lanes[i] & TAINT_COPIED))
            result = lanes[i];
    if (result)
        report(item,
               (struct run_witness){write->site, write->action, run_item_number(item),
                                    write->spot.offset, write->size},
               result);
    struct run_bank *bank = &item->worker->run->global_banks.items[write->spot.view->bank];
    for (size_t i = 0; i < write->size; i++) {
        if (bytes[i] < TAINT_FIRST_ORIGIN)
            continue;
        if (!result && !bank->unset_store) {
            bank->unset_store = write->site;
            bank->unset_source = trace_back(item->worker, bytes[i]).target;
        }
        bytes[i] = result ? TAINT_INEXACT : TAINT_UNSET;
    }
}

void taints_store(struct run_item *item, const struct run_access *write, run_taint *bytes,
                  const run_taint *lanes, size_t lane_size)
{
    run_taint least = item->history.is_inexact ? TAINT_INEXACT : 0, worst = 0;
    for (size_t at = 0, lane = 0; at < write->size; lane++) {
        run_taint taint = run_worse_taint(lanes[lane], least);
        worst = run_worse_taint(worst, taint);
        for (size_t end = at + lane_size; at < end; at++)
            bytes[at] = taint;
    }
    enum execute_space space = write->spot.view->target.space;
    if (worst >= TAINT_FIRST_ORIGIN && space != EXECUTE_PRIVATE && space != EXECUTE_LOCAL)
        store_globally(item, write, bytes, lanes, lane_size);
}
