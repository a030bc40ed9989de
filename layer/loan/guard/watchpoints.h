/* The processor's watchpoints, for bytes that share their page with other data. They are set on the
 * program's threads and not on the driver's, so they may stay while commands run. The guards' lock
 * covers these functions. */
#ifndef CLRACE_LOAN_GUARD_WATCHPOINTS_H
#define CLRACE_LOAN_GUARD_WATCHPOINTS_H

#include "base/area.h"

#include <signal.h>

enum { WATCHPOINTS = 4 };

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

bool watchpoints_have_debugger(void);
/* False if the system refuses them, or a debugger would stop at each. */
bool watchpoints_are_available(void);
/* Replaces what the slot watches. */
bool watchpoints_set(size_t slot, struct watch watch);
struct watch watchpoints_get(size_t slot);
/* Whether a slot has ever had to leave out one of the program's threads. */
bool watchpoints_have_missed_threads(void);
/* For a thread that has just begun. */
void watchpoints_join(void);
void watchpoints_after_fork(void);

/* These need no lock. The slot that raised a SIGTRAP: WATCHPOINTS if it has been set again since or
 * the signal comes late, and -1 if it is not the layer's. */
int watchpoints_slot_of(const siginfo_t *info);

#endif
