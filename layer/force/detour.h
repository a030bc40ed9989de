/* Some drivers let nothing overtake a gated command on an out-of-order queue once a call blocks.
 * There the command goes to a queue of the layer's own. It still follows the barriers before it,
 * and whatever must wait for all of its queue still waits for it. */
#ifndef CLRACE_FORCE_DETOUR_H
#define CLRACE_FORCE_DETOUR_H

#include "force/step.h"
#include "objects/submission.h"

/* For a command that has a gate, and gives an event. False where it stays on its queue. */
bool detour_begin(const struct trace_enqueue *enqueue, struct submission *submission);
/* After the driver's call, if it has left. */
void detour_end(struct forced_step *step, const struct trace_enqueue *enqueue,
                const struct submission *submission);
/* Before every call. */
void detour_follow(struct forced_step *step, const struct trace_record *record);

#endif
