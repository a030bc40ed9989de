/* Puts one thread's call between two of another's, where each of the three takes the same lock. A
 * hold within a call would shut the others out, so a thread is held before its next lock instead.
 */
#ifndef CLRACE_FORCE_LOCKS_H
#define CLRACE_FORCE_LOCKS_H

#include "force/step.h"

/* Before a call. True if it is the middle one of three, and the first did not come while it waited:
 * its next occurrence then takes its place. */
bool locks_give_way(struct forced_step *step, unsigned role);
/* After a call that another one follows. */
void locks_after_turn(const struct forced_step *step, unsigned role);

#endif
