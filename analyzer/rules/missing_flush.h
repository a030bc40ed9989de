/* What other rules leave to missing-flush. */
#ifndef CLRACE_RULES_MISSING_FLUSH_H
#define CLRACE_RULES_MISSING_FLUSH_H

#include "model/model.h"

/* A pending callback whose command is not flushed, or NULL. */
const struct callback *missing_flush_stalled_callback(const struct model *model);

#endif
