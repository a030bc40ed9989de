/* The lanes of the kernel's constants, parameters and variables, and of what is translated. */
#ifndef CLRACE_KERNEL_EXECUTE_TRANSLATE_OPERANDS_H
#define CLRACE_KERNEL_EXECUTE_TRANSLATE_OPERANDS_H

#include "kernel/execute/translate/translation.h"

/* Makes the parameters the first roots, and loads their values. */
void jit_load_parameters(struct jit *jit);
struct jit_value jit_value_of(struct jit *jit, LLVMValueRef source);
struct jit_value jit_operand(struct jit *jit, LLVMValueRef user, unsigned index);
/* It has no lanes for an instruction that does more than compute. */
struct jit_value jit_evaluate(struct jit *jit, LLVMValueRef source, LLVMOpcode opcode);
/* The name in the source of a variable that LLVM calls `symbol`; NULL if it has none. */
const char *jit_variable_name(struct jit *jit, const char *symbol, bool is_private);

#endif
