#include "loan/guard/arming.h"

#include "loan/guard/guards.h"
#include "loan/guard/watchpoints.h"

struct candidate {
    struct watch watch;
    size_t rank; /* the lower the better */
};

/* Every guard's first word comes before any second one, and loans before the rest. The best
 * candidates are kept in order; among equals, the guards that are offered first. */
static void offer(struct candidate *best, const struct guard *guard)
{
    struct watch watches[WATCHPOINTS];
    size_t count = watchpoints_choose(&guard->area, guard->forbids_loads, watches);
    bool is_pending = guard->custody == TRACE_LENT || guard->custody == TRACE_MAP_PENDING;
    for (size_t i = 0; i < count; i++) {
        if (guard_protects(guard, watches[i].address))
            continue;
        struct candidate candidate = {watches[i], 2 * i + !is_pending};
        bool is_new = true;
        for (size_t slot = 0; slot < WATCHPOINTS; slot++)
            is_new &= !watch_equals(best[slot].watch, candidate.watch);
        for (size_t slot = 0; is_new && slot < WATCHPOINTS; slot++) {
            if (best[slot].watch.size && best[slot].rank <= candidate.rank)
                continue;
            struct candidate displaced = best[slot];
            best[slot] = candidate;
            candidate = displaced;
            candidate.rank = 0; /* the rest move down */
        }
    }
}

static bool is_among(const struct candidate *candidates, struct watch watch)
{
    for (size_t i = 0; i < WATCHPOINTS; i++)
        if (watch_equals(candidates[i].watch, watch))
            return true;
    return false;
}

static bool is_set(struct watch watch)
{
    for (size_t slot = 0; slot < WATCHPOINTS; slot++)
        if (watch_equals(watchpoints_get(slot), watch))
            return true;
    return false;
}

void arming_arm_all(void)
{
    struct candidate best[WATCHPOINTS] = {0};
    for (size_t i = guard_count; i-- > 0;) {
        guards[i].is_armed = true;
        if (!guards[i].needs_change && guards[i].pages != PAGES_CONSTANT)
            offer(best, &guards[i]);
    }
    for (size_t i = 0, slot = 0; i < WATCHPOINTS; i++) {
        if (!best[i].watch.size || is_set(best[i].watch))
            continue;
        while (watchpoints_get(slot).size && is_among(best, watchpoints_get(slot)))
            slot++;
        if (!watchpoints_set(slot, best[i].watch))
            return;
    }
}
