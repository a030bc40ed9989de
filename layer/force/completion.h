/* What a step does when one of its commands completes. */
#ifndef CLRACE_FORCE_COMPLETION_H
#define CLRACE_FORCE_COMPLETION_H

#include "force/step.h"
#include "objects/order.h"

/* Marks the role done when the event completes, after showing the launcher the step's bytes if they
 * are due then. */
void completion_follow(struct forced_step *step, unsigned role, cl_command_queue queue,
                       cl_event event);
/* Delays the call that is the first to find the command complete, and then tells `news`. */
void completion_hide(const struct forced_step *step, struct order_call *order,
                     struct schedule_news news);

#endif
