/* The course of a set that is no habit (set_habits.h): that of call.h, without the steps that
 * cannot apply to it. */
#ifndef CLRACE_CALLS_SET_ARG_H
#define CLRACE_CALLS_SET_ARG_H

#include "calls/call.h"

/* `value` is what the program passed: a pointer to the bytes, or the SVM pointer itself. */
cl_int set_arg_timed(cl_kernel kernel, cl_uint index, size_t size, const void *value,
                     enum trace_arg_form form, const void *caller);

static inline cl_int set_arg_forward(const struct entrance *entrance, cl_kernel kernel,
                                     cl_uint index, size_t size, const void *value,
                                     enum trace_arg_form form)
{
    if (form == TRACE_ARG_POINTER)
        return ((__typeof__(on_set_arg_pointer) *)entrance->target)(kernel, index, value);
    return ((__typeof__(clSetKernelArg) *)entrance->target)(kernel, index, size, value);
}

#endif
