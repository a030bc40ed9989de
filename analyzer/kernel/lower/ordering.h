/* The memory orders and scopes of atomic operations and fences, which go into the header. */
#ifndef CLRACE_KERNEL_LOWER_ORDERING_H
#define CLRACE_KERNEL_LOWER_ORDERING_H

#include "kernel/lower/builtins.h"

/* `uses` are the enum kernel_use bits of the atomic function. Gives its enum kernel_scope. */
uint8_t ordering_note_call(struct lowering *to, const struct builtin_call *call, unsigned uses);
/* False for a call that is no fence. */
bool ordering_note_fence(struct lowering *to, const struct builtin_call *call);
void ordering_note_instruction(struct lowering *to, LLVMValueRef instruction);

#endif
