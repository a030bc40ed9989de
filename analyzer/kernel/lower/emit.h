/* clrace-lower turns one kernel of LLVM bitcode into struct ir. It is a program of its own so that
 * LLVM can neither slow the analyzer's start nor crash it. It does one job and exits, so it frees
 * only what it allocates often. */
#ifndef CLRACE_KERNEL_LOWER_EMIT_H
#define CLRACE_KERNEL_LOWER_EMIT_H

#include "kernel/ir/ir.h"

#include <llvm-c/Core.h>
#include <llvm-c/Target.h>

enum { MAX_LANES = 16 };

/* The ops that hold an LLVM value: one, or one per element of a vector. */
struct lanes {
    uint32_t count;
    uint32_t ops[MAX_LANES];
};

struct lowering {
    struct ir ir;
    LLVMTargetDataRef layout;
    ARRAY(LLVMBasicBlockRef) blocks; /* in the order of ir.blocks */
    struct table *block_numbers, *values, *constants, *places, *texts;
    uint32_t block, place; /* given to each new op */
};

/* A call of a function that has no body. */
struct call {
    LLVMValueRef instruction;
    const char *name;       /* without mangling */
    const char *parameters; /* mangled */
    unsigned count;
};

/* Prints why the kernel cannot be analysed, and exits. */
__attribute__((format(printf, 1, 2))) _Noreturn void lower_fail(const char *format, ...);

/* emit.c */
struct lanes *table_find(struct table *table, const void *key, size_t size);
struct lanes *table_add(struct table **table, const void *key, size_t size, struct lanes lanes);
struct ir_list emit_list(struct ir *ir, const uint32_t *items, size_t count);
uint32_t emit_text(struct lowering *to, const char *text, size_t size);
uint32_t emit_op(struct lowering *to, struct ir_op op, const uint32_t *operands, size_t count);
uint32_t emit_constant(struct lowering *to, unsigned width, uint64_t number);
/* The result is as wide as `a`, or one bit for a comparison. */
uint32_t emit_binary(struct lowering *to, enum ir_code code, bool is_signed, uint32_t a,
                     uint32_t b);
uint32_t emit_with(struct lowering *to, enum ir_code code, bool is_signed, uint32_t a, uint64_t b);
uint32_t emit_unary(struct lowering *to, enum ir_code code, bool is_signed, unsigned width,
                    uint32_t a);
uint32_t emit_resize(struct lowering *to, bool is_signed, unsigned width, uint32_t a);
uint32_t emit_select(struct lowering *to, uint32_t condition, uint32_t a, uint32_t b);
unsigned width_of(const struct lowering *to, uint32_t op);
struct lanes one_lane(uint32_t op);
/* A scalar stands for every lane. */
uint32_t lane_at(const struct lanes *lanes, uint32_t index);

#define EMIT(to, op, ...)                            \
    emit_op(to, op, (const uint32_t[]){__VA_ARGS__}, \
            sizeof((const uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t))
#define OP(...) ((struct ir_op){__VA_ARGS__})

/* values.c */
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

/* instructions.c */
struct lanes lower_operation(struct lowering *to, LLVMValueRef user, LLVMOpcode opcode);
void lower_body(struct lowering *to);

/* memory.c, atomics.c and transfers.c. A function that takes a call gives false for one that is not
 * its own. */
struct lanes lower_load(struct lowering *to, LLVMValueRef load);
void lower_store(struct lowering *to, LLVMValueRef store);
struct lanes lower_atomic_instruction(struct lowering *to, LLVMValueRef instruction);
bool lower_atomic_call(struct lowering *to, const struct call *call, struct lanes *result);
bool lower_transfer_call(struct lowering *to, const struct call *call, struct lanes *result);
void lower_unknown_accesses(struct lowering *to, const struct call *call);

/* calls.c, arithmetic.c and images.c */
bool starts_with(const char *text, const char *prefix);
struct lanes lower_call(struct lowering *to, LLVMValueRef instruction);
void lower_barrier(struct lowering *to, const struct call *call, uint16_t flags);
bool lower_arithmetic_call(struct lowering *to, const struct call *call, struct lanes *result);
bool lower_image_call(struct lowering *to, const struct call *call, struct lanes *result);

/* order.c, which runs before lower_body; then, in turn, control.c, targets.c, traits.c and locks.c.
 */
void order_blocks(struct lowering *to, LLVMValueRef kernel);
uint32_t block_number(const struct lowering *to, LLVMBasicBlockRef block);
void find_control(struct ir *ir);
void find_targets(struct ir *ir);
void find_uses(struct ir *ir);
void find_traits(struct ir *ir);
void find_locks(struct ir *ir);

#endif
