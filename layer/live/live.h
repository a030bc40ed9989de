/* The live check of kernel objects: kernel-arg-race and kernel-arg-clobber. Its table of kernels
 * also gives the trace its `overlapped` flag, and the loans the arguments of a launch. */
#ifndef CLRACE_LIVE_LIVE_H
#define CLRACE_LIVE_LIVE_H

#include "objects/kernels.h"
#include "sync/thread_clock.h"

/* Whether the program's synchronisation is seen. Set before the first call. */
extern bool live_can_judge_order;

/* Before the driver, for a call that changes the kernel or only reads it. Says whether another
 * thread is inside a call on the kernel. */
bool live_begin_use(struct live_kernel *kernel, uint32_t actor, enum user_state state,
                    struct use use, const struct thread_clock *clock);

/* After the driver, one of these: for a set that succeeded, a launch that did, or anything else.
 * The first gives the number of the actor's tenure, or 0. */
uint64_t live_end_set(struct live_kernel *kernel, uint32_t actor, const struct trace_set_arg *set,
                      const struct thread_clock *clock);
void live_end_launch(struct live_kernel *kernel, uint32_t actor, const struct thread_clock *clock);
void live_end_use(struct live_kernel *kernel, uint32_t actor);

#endif
