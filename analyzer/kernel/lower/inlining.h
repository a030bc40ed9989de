/* Running LLVM's passes. A failure ends the process. */
#ifndef CLRACE_KERNEL_LOWER_INLINING_H
#define CLRACE_KERNEL_LOWER_INLINING_H

#include <llvm-c/Core.h>

void run_passes(LLVMModuleRef module, const char *passes);
/* Inlines every call of the kernel that is not recursive, and drops the other functions. */
void inline_calls(LLVMModuleRef module, LLVMValueRef kernel);

#endif
