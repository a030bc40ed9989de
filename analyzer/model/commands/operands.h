/* The memory that a launch may touch: its arguments, what they lead to, and program variables. */
#ifndef CLRACE_MODEL_COMMANDS_OPERANDS_H
#define CLRACE_MODEL_COMMANDS_OPERANDS_H

#include "model/commands/work.h"

/* Adds those of the work's launch, which is of `kernel`. */
void operands_add_launch(struct model *model, const struct kernel_object *kernel,
                         const struct device *device, struct work *work);

#endif
