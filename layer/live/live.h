/* The live check of kernel objects: kernel-arg-race and kernel-arg-clobber. Its table of kernels
 * also gives the trace its `overlapped` flag, and the loans the arguments of a launch. */
#ifndef CLRACE_LIVE_LIVE_H
#define CLRACE_LIVE_LIVE_H

#include "host/flow.h"
#include "host/host.h"

void live_start(bool sees_host_synchronisation);
void live_after_fork(void);

/* Before and after the driver, for a call that changes the kernel or only reads it. */
void live_begin_use(struct host_call *call, struct trace_record *record, uint64_t handle,
                    const struct host_flow *flow);
void live_end_use(struct live_kernel *kernel, const struct trace_record *record,
                  const struct host_flow *flow);

#endif
