/* The stand-in driver's own enqueue call, which no checker can model. */
#ifndef UNKNOWN_H
#define UNKNOWN_H

#include "steps.h"

/* The numbers must arrive unchanged, in registers and on the stack. */
cl_int clEnqueueFollowSTANDIN(cl_command_queue, cl_command_queue, double, long, long, long, long, long, cl_event *);

/* A command on `queue` that follows all that `other` holds so far. */
static inline cl_event enqueue_follow(cl_command_queue queue, cl_command_queue other)
{
    cl_event done;
    require_stand_in();
    CHECK(LOAD(clEnqueueFollowSTANDIN)(queue, other, 0.5, 1, 2, 3, 4, 5, &done));
    return done;
}

#endif
