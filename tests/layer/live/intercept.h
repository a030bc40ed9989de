/* Lets a program act in the middle of a set or a launch, by changing the stand-in driver's table. */
#ifndef INTERCEPT_H
#define INTERCEPT_H

#include <CL/cl_icd.h>

/* Runs once, in the thread's next such call, and gives that call's status. */
static _Thread_local cl_int (*within_next_call)(void);
static __typeof__(clEnqueueNDRangeKernel) *drivers_launch;

static inline cl_int act(void)
{
    cl_int (*action)(void) = within_next_call;
    within_next_call = NULL;
    return action ? action() : CL_SUCCESS;
}

static inline cl_int intercepted_set(cl_kernel unused_kernel, cl_uint index, size_t size, const void *value)
{
    (void)unused_kernel, (void)index, (void)size, (void)value;
    return act();
}

static inline cl_int intercepted_launch(cl_command_queue on, cl_kernel launched, cl_uint dimensions, const size_t *offset,
                                        const size_t *global, const size_t *local, cl_uint wait_count, const cl_event *waits,
                                        cl_event *event)
{
    cl_int status = act();
    return status ? status : drivers_launch(on, launched, dimensions, offset, global, local, wait_count, waits, event);
}

static inline void intercept_calls(cl_context any_object)
{
    cl_icd_dispatch *table = *(cl_icd_dispatch **)any_object;
    drivers_launch = table->clEnqueueNDRangeKernel;
    table->clSetKernelArg = intercepted_set;
    table->clEnqueueNDRangeKernel = intercepted_launch;
}

#endif
