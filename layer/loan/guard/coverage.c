#include "loan/guard/coverage.h"

#include "loan/guard/guards.h"
#include "loan/guard/results.h"
#include "loan/guard/sample.h"
#include "loan/guard/solitude.h"
#include "loan/guard/watchpoints.h"
#include "record/file.h"

/* On the calling thread's escort. */
static _Thread_local struct reliance {
    uint64_t others_mark; /* 0 if there is none */
    bool is_needed;       /* the other means would leave bytes over */
} reliance;

bool coverage_is_whole(const struct guard *guard)
{
    uint64_t size = guard->is_protected ? protection_reach(&guard->area) : 0;
    for (size_t slot = 0; slot < WATCHPOINTS && !watchpoints_have_missed_threads(); slot++) {
        struct watch watch = watchpoints_get(slot);
        if ((watch.sees_loads || !guard->forbids_loads) &&
            area_meets(&guard->area, watch.address, 1) && !guard_protects(guard, watch.address))
            size += watch.size;
    }
    return guard->pages == PAGES_CONSTANT || size >= guard->area.size;
}

/* Whether every forbidden access would come to light, at its line or afterwards. */
static bool is_watched_throughout(const struct guard *guard)
{
    if (guard->needs_change)
        return guard->is_sealed && !results_exceed_sample(guard);
    bool is_sampled = guard->custody == TRACE_LENT && guard->area.size <= SAMPLE_SPANS * SPAN_BYTES;
    if (!guard->forbids_loads && (is_sampled || (guard->is_sealed && guard->digest)))
        return true;
    return coverage_is_whole(guard);
}

void coverage_review(void)
{
    for (struct guard *guard = guards; guard < guards + guard_count; guard++) {
        if (!guard->is_armed || guard->escort == ESCORT_ALONE)
            continue;
        bool lacks_pages = !guard->needs_change && !guard->is_protected && guard_has_pages(guard);
        if (guard->counted & (1 << FORMAT_OVER_BUDGET) || (guard->counted && !lacks_pages) ||
            is_watched_throughout(guard))
            continue;
        if (lacks_pages)
            guard_count_gap(guard, FORMAT_NO_PROTECTION);
        if (!guard->needs_change && watchpoints_were_refused())
            guard_count_gap(guard, FORMAT_NO_WATCHPOINTS);
        guard_count_unwatched(guard);
    }
}

void coverage_rely_on_escort(struct guard *guard)
{
    if (!reliance.others_mark)
        reliance.others_mark = solitude_mark_other_threads();
    guard->escort = reliance.others_mark ? ESCORT_ALONE : ESCORT_PARTIAL;
    reliance.is_needed |= reliance.others_mark && !is_watched_throughout(guard);
}

void coverage_doubt(uint64_t start, uint64_t size)
{
    for (struct guard *guard = guards; guard < guards + guard_count; guard++)
        if (guard->escort == ESCORT_ALONE && area_meets(&guard->area, start, size))
            guard->escort = ESCORT_PARTIAL;
    coverage_review();
}

void coverage_doubt_all(void)
{
    coverage_doubt(0, INT64_MAX);
}

static bool any_relies(void)
{
    for (const struct guard *guard = guards; guard < guards + guard_count; guard++)
        if (guard->escort == ESCORT_ALONE)
            return true;
    return false;
}

void coverage_check_reliance(void)
{
    bool others_ran = reliance.others_mark && reliance.others_mark != solitude_mark_other_threads();
    /* The guard has ended since the last check. */
    if (others_ran && reliance.is_needed && !any_relies())
        file_count_unguarded(FORMAT_TOO_MANY);
    if (others_ran)
        coverage_doubt_all();
    if (!any_relies())
        reliance = (struct reliance){0};
}

void coverage_end_reliance(void)
{
    reliance = (struct reliance){0};
    coverage_review();
}
