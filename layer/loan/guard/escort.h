/* The *escort* reaches the bytes that neither a page nor a watchpoint does. When a guard has been
 * raised, it takes the thread through its next instructions one at a time, and puts a watchpoint
 * where each is about to go. Calls of the C library and of OpenCL run freely, until a watchpoint on
 * their return address says that they are over.
 *
 * All of this is about the calling thread, which must be muted and must not hold the guards' lock.
 */
#ifndef CLRACE_LOAN_GUARD_ESCORT_H
#define CLRACE_LOAN_GUARD_ESCORT_H

#include "loan/guard/watchpoints.h"

void escort_start(void);

/* Around an OpenCL call. The second begins an escort if a guard has need of one, and takes the
 * bounds of the thread's stack, and what the call's allowance says. */
void escort_pause(void);
void escort_resume(uint64_t stack_start, uint64_t stack_end, bool is_repeat);
/* Before anything that could keep SIGTRAP from the layer. The caller need not be muted. */
void escort_end(void);

/* In the handler of SIGTRAP, where the caller may be in any state: whether it is the escort's. */
bool escort_claims(const siginfo_t *info);
/* The byte that the thread has just touched; its size is 0 if there is none. */
struct watch escort_take_hit(void);
/* After each trap of the layer's, unless it has interrupted the layer or the driver. */
void escort_follow(void *context);
void escort_after_fork(void);

#endif
