/* Runs a launch on its data, as native code in a child process, and says what it did wrong and
 * which bytes it touched. The same launch always gives the same result. */
#ifndef CLRACE_KERNEL_EXECUTE_EXECUTE_H
#define CLRACE_KERNEL_EXECUTE_EXECUTE_H

#include "kernel/abstract/code.h"
#include "kernel/execute/protocol/result.h"

/* The child starts at the first launch, and compiles a kernel when it is first run. One executor
 * serves one thread and one kernel_analyzer, and is freed before that. */
struct executor *executor_new(void);
void executor_free(struct executor *executor);
/* The result is valid until the next call; its places and the names in its hazards last as long
 * as the executor. Code with an obstacle is `unchecked`. */
const struct execute_result *executor_run(struct executor *executor, struct kernel_code *code,
                                          const struct execute_launch *launch);

#endif
