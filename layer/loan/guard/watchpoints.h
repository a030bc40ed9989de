/* The processor's watchpoints, for bytes that share their page with other data. They are set on the
 * program's threads and not on the driver's, so they may stay while commands run. The guards' lock
 * covers these functions. */
#ifndef CLRACE_LOAN_GUARD_WATCHPOINTS_H
#define CLRACE_LOAN_GUARD_WATCHPOINTS_H

#include "base/area.h"

#include <signal.h>

enum { WATCHPOINTS = 4, STALE_WATCHPOINT = WATCHPOINTS, SPARE_WATCHPOINT };

struct watch {
    uint64_t address;
    uint32_t size; /* 1, 2, 4 or 8, and aligned to that; 0 for none */
    bool sees_loads;
};

static inline bool watch_equals(struct watch a, struct watch b)
{
    return a.address == b.address && a.size == b.size && a.sees_loads == b.sees_loads;
}

/* The words of the area that are most worth watching, the best first. Gives their number. */
size_t watchpoints_choose(const struct area *area, bool sees_loads,
                          struct watch watches[WATCHPOINTS]);

/* Replaces what the slot watches. False if the system refuses, or a debugger would stop at it. */
bool watchpoints_set(size_t slot, struct watch watch);
/* Whether the latest attempt has failed. */
bool watchpoints_were_refused(void);
struct watch watchpoints_get(size_t slot);
/* Whether a slot has had to leave out one of the program's threads. */
bool watchpoints_have_missed_threads(void);
/* Gives the calling thread those that it lacks, or takes all away if it blocks SIGTRAP. */
void watchpoints_join(void);
bool watchpoints_are_set_here(size_t slot);
void watchpoints_after_fork(void);

/* One that the calling thread has for itself. It counts its hits, as a step swallows the signal. */
struct spare_watchpoint {
    struct watch watch;
    void *mapping;
    uint64_t hits_seen;
};

/* If the processor has none left, the thread does without `slot` until watchpoints_join. */
bool watchpoints_set_spare(struct spare_watchpoint *spare, struct watch watch, size_t slot);

/* These two need no lock. The first says whether it has been hit since it was last asked. */
bool watchpoints_spare_was_hit(struct spare_watchpoint *spare);
/* The slot that raised a SIGTRAP: STALE_WATCHPOINT if it has been set again since or the signal
 * comes late, SPARE_WATCHPOINT, or -1 if it is not the layer's. */
int watchpoints_slot_of(const siginfo_t *info);

#endif
