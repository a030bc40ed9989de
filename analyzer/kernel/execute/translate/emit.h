/* Small pieces of the new function. */
#ifndef CLRACE_KERNEL_EXECUTE_TRANSLATE_EMIT_H
#define CLRACE_KERNEL_EXECUTE_TRANSLATE_EMIT_H

#include "kernel/execute/builtins/numbers.h"
#include "kernel/execute/translate/translation.h"

LLVMTypeRef jit_pointer_type(void);
LLVMValueRef jit_word(uint64_t value);
/* Of the same integer type as `like`. */
LLVMValueRef jit_like(LLVMValueRef like, uint64_t value);
LLVMValueRef jit_address(const void *address);

LLVMValueRef jit_binary(struct jit *jit, LLVMOpcode opcode, LLVMValueRef a, LLVMValueRef b);
LLVMValueRef jit_compare(struct jit *jit, LLVMIntPredicate predicate, LLVMValueRef a,
                         LLVMValueRef b);
LLVMValueRef jit_is_set(struct jit *jit, LLVMValueRef value);
LLVMValueRef jit_select(struct jit *jit, LLVMValueRef condition, LLVMValueRef a, LLVMValueRef b);
LLVMValueRef jit_resize(struct jit *jit, LLVMValueRef value, unsigned bits, bool is_signed);
unsigned jit_width(LLVMTypeRef lane_type);
LLVMValueRef jit_bits(struct jit *jit, LLVMValueRef lane);
LLVMValueRef jit_to_word(struct jit *jit, LLVMValueRef lane);
/* From the low bits of an integer. */
LLVMValueRef jit_from_bits(struct jit *jit, LLVMValueRef bits, LLVMTypeRef lane_type);
/* Between a real's lane and a number to compute with, which for a half is a double. */
LLVMValueRef jit_open_real(struct jit *jit, LLVMValueRef lane);
LLVMValueRef jit_close_real(struct jit *jit, LLVMValueRef real, LLVMTypeRef lane_type);
LLVMValueRef jit_to_double(struct jit *jit, LLVMValueRef lane);

LLVMValueRef jit_offset(struct jit *jit, LLVMValueRef base, uint64_t bytes);
LLVMValueRef jit_load(struct jit *jit, LLVMTypeRef type, LLVMValueRef base, uint64_t offset);
/* Of what stays the same while an item runs. */
LLVMValueRef jit_load_fixed(struct jit *jit, LLVMTypeRef type, LLVMValueRef base, uint64_t offset);
void jit_store(struct jit *jit, LLVMValueRef value, LLVMValueRef base, uint64_t offset);
#define JIT_ITEM(field) jit->item, offsetof(struct run_item, field)

LLVMValueRef jit_call(struct jit *jit, void (*function)(void), LLVMTypeRef result,
                      LLVMValueRef *arguments, unsigned count);
LLVMValueRef jit_call_through(struct jit *jit, LLVMValueRef callee, LLVMTypeRef result,
                              LLVMValueRef *arguments, unsigned count);
#define JIT_CALL(function, result, ...)                                              \
    jit_call(jit, (void (*)(void))(function), result, (LLVMValueRef[]){__VA_ARGS__}, \
             sizeof((LLVMValueRef[]){__VA_ARGS__}) / sizeof(LLVMValueRef))
/* Overloaded on the type of the first argument. */
LLVMValueRef jit_intrinsic(struct jit *jit, const char *name, LLVMValueRef *arguments,
                           unsigned count);

/* What is emitted until jit_end_if, given the block that this gives, runs only if `condition`. */
LLVMBasicBlockRef jit_begin_if(struct jit *jit, LLVMValueRef condition);
void jit_end_if(struct jit *jit, LLVMBasicBlockRef after);
void jit_suspect_if(struct jit *jit, LLVMValueRef condition);

#endif
