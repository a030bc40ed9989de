/* The instructions that have files of their own. */
#ifndef CLRACE_KERNEL_LOWER_INSTRUCTIONS_H
#define CLRACE_KERNEL_LOWER_INSTRUCTIONS_H

#include "kernel/lower/values.h"

struct lanes lower_load(struct lowering *to, LLVMValueRef load);
void lower_store(struct lowering *to, LLVMValueRef store);
struct lanes lower_atomic_instruction(struct lowering *to, LLVMValueRef instruction);
void lower_fence_instruction(struct lowering *to, LLVMValueRef fence);
struct lanes lower_call(struct lowering *to, LLVMValueRef instruction);

#endif
