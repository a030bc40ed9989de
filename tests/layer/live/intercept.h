/* Lets a program act in the middle of a set, by changing the stand-in driver's table. */
#ifndef INTERCEPT_H
#define INTERCEPT_H

#include <CL/cl_icd.h>

/* Runs once, in the thread's next set, and gives that set's status. */
static _Thread_local cl_int (*within_next_set)(void);

static inline cl_int intercepted_set(cl_kernel unused_kernel, cl_uint index, size_t size, const void *value)
{
    (void)unused_kernel, (void)index, (void)size, (void)value;
    cl_int (*action)(void) = within_next_set;
    within_next_set = NULL;
    return action ? action() : CL_SUCCESS;
}

static inline void intercept_sets(cl_context any_object)
{
    (*(cl_icd_dispatch **)any_object)->clSetKernelArg = intercepted_set;
}

#endif
