/* How taints follow values through the new function. Any taint may be NULL, for 0. */
#ifndef CLRACE_KERNEL_EXECUTE_TRANSLATE_TAINTING_H
#define CLRACE_KERNEL_EXECUTE_TRANSLATE_TAINTING_H

#include "kernel/execute/translate/translation.h"

LLVMValueRef jit_taint(run_taint taint);
LLVMValueRef jit_taint_or_zero(LLVMValueRef taint);
LLVMValueRef jit_worse_taint(struct jit *jit, LLVMValueRef a, LLVMValueRef b);
LLVMValueRef jit_milder_taint(struct jit *jit, LLVMValueRef a, LLVMValueRef b);
/* Of the result of arithmetic. */
LLVMValueRef jit_derived_taint(struct jit *jit, LLVMValueRef a, LLVMValueRef b);
LLVMValueRef jit_inexact_taint(struct jit *jit, LLVMValueRef taint);
struct jit_lane jit_choose_lane(struct jit *jit, struct jit_lane condition, struct jit_lane a,
                                struct jit_lane b);

/* The lane steers a branch, an address or a call. Gives its bits. */
LLVMValueRef jit_use(struct jit *jit, struct jit_lane lane, enum execute_action action);
/* To and from the item's `taints`, around a hook. The quick pass gives up on a tainted operand. */
void jit_give_taint(struct jit *jit, unsigned index, LLVMValueRef taint);
LLVMValueRef jit_take_taint(struct jit *jit, unsigned index);

#endif
