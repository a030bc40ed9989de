/* The kernels that the child has been given, and their native code. */
#ifndef CLRACE_KERNEL_EXECUTE_SERVER_KERNELS_H
#define CLRACE_KERNEL_EXECUTE_SERVER_KERNELS_H

#include "base/arena.h"
#include "kernel/execute/protocol/messages.h"
#include "kernel/execute/state/program.h"

#include <llvm-c/Core.h>

struct served_kernel {
    LLVMValueRef function;
    const char *reason;                              /* why it cannot be run, or NULL */
    struct run_program programs[EXECUTE_PASS_COUNT]; /* each compiled when it is first needed */
    struct arena arena;
    /* What its earlier launches have taught. */
    bool is_misaligned;
    unsigned suspect_launches; /* since the quick pass last cleared one */
    double compile_seconds;    /* for the quick pass */
    double quick_seconds;      /* of all its launches there */
};

struct served_kernel *kernels_find(const struct execute_request *request);
/* NULL if the kernel has a reason. */
const struct run_program *kernels_compile(struct served_kernel *kernel, enum execute_pass pass);

#endif
