/* The stages of lowering, in the order in which they run. */
#ifndef CLRACE_KERNEL_LOWER_STAGES_H
#define CLRACE_KERNEL_LOWER_STAGES_H

#include "kernel/lower/emit.h"

/* Makes one variable of several whose lives do not overlap. */
void share_variables(LLVMValueRef kernel);
/* Inlines every call of the kernel. */
void flatten(LLVMModuleRef module, LLVMValueRef kernel);
void order_blocks(struct lowering *to, LLVMValueRef kernel);
/* IR_NONE for a block that cannot be reached. */
uint32_t block_number(const struct lowering *to, LLVMBasicBlockRef block);
void lower_body(struct lowering *to);
void find_control(struct ir *ir);
void find_targets(struct ir *ir);
void find_uses(struct ir *ir);
void find_traits(struct ir *ir);
void find_locks(struct ir *ir);
void find_unset_uses(struct ir *ir);

#endif
