/* From a program's bitcode to one kernel in SSA form, with nothing optimised away. */
#ifndef CLRACE_KERNEL_EXECUTE_NATIVE_PREPARE_H
#define CLRACE_KERNEL_EXECUTE_NATIVE_PREPARE_H

#include "kernel/execute/protocol/messages.h"

#include <llvm-c/Core.h>

/* Gives the kernel, whose module the caller owns, or NULL and a static reason. */
LLVMValueRef prepare_kernel(const struct execute_request *request, const char **reason);
/* The name of the variable whose lack of a value this instruction stands for, or NULL. */
const char *prepare_unset_variable(LLVMValueRef value);

#endif
