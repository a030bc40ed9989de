/* A launch may come from a damaged trace. */
#ifndef CLRACE_KERNEL_EXECUTE_CLIENT_VALIDITY_H
#define CLRACE_KERNEL_EXECUTE_CLIENT_VALIDITY_H

#include "kernel/execute/protocol/launch.h"

#include <stdbool.h>

/* Whether every index names something, and every object, image and span lies within its memory. */
bool validity_of_launch(const struct execute_launch *launch);

#endif
