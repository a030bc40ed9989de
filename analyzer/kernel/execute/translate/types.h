/* The kernel's types, as lanes. */
#ifndef CLRACE_KERNEL_EXECUTE_TRANSLATE_TYPES_H
#define CLRACE_KERNEL_EXECUTE_TRANSLATE_TYPES_H

#include "kernel/execute/translate/translation.h"

bool jit_is_aggregate(LLVMTypeRef type);
/* The members of a structure, an array or a vector; 0 for a scalar. */
unsigned jit_member_count(LLVMTypeRef type);
LLVMTypeRef jit_member_type(LLVMTypeRef type, unsigned index);
uint64_t jit_member_offset(const struct jit *jit, LLVMTypeRef type, unsigned index);
uint64_t jit_size_of(const struct jit *jit, LLVMTypeRef type);
unsigned jit_lane_count(struct jit *jit, LLVMTypeRef type);

/* These take a scalar or a vector. */
LLVMTypeRef jit_lane_type(struct jit *jit, LLVMTypeRef type);
struct run_number jit_number(struct jit *jit, LLVMTypeRef type, bool is_signed);
/* False for the generic address space. */
bool jit_space_of(LLVMTypeRef pointer, enum execute_space *space);

struct jit_value jit_zero(struct jit *jit, LLVMTypeRef type);

#endif
