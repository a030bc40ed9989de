/* Operations that only compute. Each takes an instruction or a constant expression, and the values
 * of its operands. */
#ifndef CLRACE_KERNEL_EXECUTE_TRANSLATE_ARITHMETIC_H
#define CLRACE_KERNEL_EXECUTE_TRANSLATE_ARITHMETIC_H

#include "kernel/execute/translate/translation.h"

/* Its result has no lanes if the opcode is of another kind. */
struct jit_value jit_compute(struct jit *jit, LLVMValueRef source, LLVMOpcode opcode,
                             const struct jit_value *operands);
/* On lanes of reals, which may be halves. */
LLVMValueRef jit_real_binary(struct jit *jit, LLVMOpcode opcode, LLVMValueRef a, LLVMValueRef b);
LLVMValueRef jit_real_compare(struct jit *jit, LLVMRealPredicate predicate, LLVMValueRef a,
                              LLVMValueRef b);
/* As a cast in C. */
LLVMValueRef jit_convert(struct jit *jit, LLVMValueRef lane, struct run_number from,
                         struct run_number to, LLVMTypeRef lane_type);
/* The lane of `vector` that `index` names, modulo their number. */
struct jit_lane jit_pick_lane(struct jit *jit, struct jit_value vector, struct jit_lane index);

#endif
