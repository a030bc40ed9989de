/* Replays records: keeps the objects and the two orders, and tells a listener what happens.
 * docs/model.md describes the edges. */
#ifndef CLRACE_MODEL_MODEL_H
#define CLRACE_MODEL_MODEL_H

#include "model/calls/callback.h"
#include "model/calls/command_buffer.h"
#include "model/calls/wait.h"
#include "model/commands/atomics.h"
#include "model/commands/lane.h"
#include "model/commands/last_use.h"
#include "model/objects/program.h"
#include "model/state/opencl.h"
#include "trace/trace.h"

/* A zeroed model with `listen` and `kernels` filled in is ready. */
void model_step(struct model *model, const struct trace_step *step);
void model_free(struct model *model);

#endif
