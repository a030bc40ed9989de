/* Holds a command behind a user event of the layer's own. */
#ifndef CLRACE_FORCE_GATE_H
#define CLRACE_FORCE_GATE_H

#include "force/step.h"
#include "objects/submission.h"

/* A thread opens the gate when step_hold ends. Where a command cannot have a gate, or blocks
 * anyway, its own thread waits instead, and the result is false. */
bool gate_hold(struct forced_step *step, step_condition *condition, unsigned role,
               const struct trace_enqueue *enqueue, struct submission *submission);
/* OpenCL forbids releasing objects while a command waits for a user event. The program does not
 * know of the gate, so its releases take effect only when no gate is closed. */
void gate_before_release(struct trace_handle object);
/* Releases an object of the layer's own in that way. */
void gate_release(struct trace_handle object);
void gate_after_fork(void);

#endif
