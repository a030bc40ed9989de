/* Types, constants, variables and parameters. */
#ifndef CLRACE_KERNEL_LOWER_VALUES_H
#define CLRACE_KERNEL_LOWER_VALUES_H

#include "kernel/lower/emit.h"

LLVMTypeRef type_element(LLVMTypeRef type);
uint32_t type_lanes(LLVMTypeRef type);
uint8_t type_width(const struct lowering *to, LLVMTypeRef type);
bool type_is_float(LLVMTypeRef type);
bool type_is_pointer(LLVMTypeRef type);
enum ir_space type_space(LLVMTypeRef pointer);
uint32_t lower_object(struct lowering *to, enum ir_object_kind kind, LLVMValueRef value);
void lower_parameters(struct lowering *to, LLVMValueRef kernel);
struct lanes lower_value(struct lowering *to, LLVMValueRef value);
struct lanes lower_operand(struct lowering *to, LLVMValueRef user, unsigned index);
/* A result of the user's type that depends on its first `count` operands. */
struct lanes lower_opaque(struct lowering *to, LLVMValueRef user, unsigned count, struct ir_op op);

#endif
