/* The state of one lowering, and appending to its IR. */
#ifndef CLRACE_KERNEL_LOWER_EMIT_H
#define CLRACE_KERNEL_LOWER_EMIT_H

#include "kernel/ir/ir.h"

#include <llvm-c/Core.h>
#include <llvm-c/Target.h>

enum { MAX_LANES = 16 };

/* Functions that flatten.c calls, and no program. */
#define KEEP_IN_MEMORY "clrace.keep"
#define STORE_ON_FAILURE "clrace.store_on_failure"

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

/* Prints why the kernel cannot be analysed, and exits. */
__attribute__((format(printf, 1, 2))) _Noreturn void lower_fail(const char *format, ...);
bool starts_with(const char *text, const char *prefix);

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
/* `operands` are those of an IR_BARRIER. */
void emit_barrier(struct lowering *to, const char *function, uint32_t flags,
                  const uint32_t *operands, size_t count);
unsigned width_of(const struct lowering *to, uint32_t op);
struct lanes one_lane(uint32_t op);
/* A scalar stands for every lane. */
uint32_t lane_at(const struct lanes *lanes, uint32_t index);

#define EMIT(to, op, ...)                            \
    emit_op(to, op, (const uint32_t[]){__VA_ARGS__}, \
            sizeof((const uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t))
#define OP(...) ((struct ir_op){__VA_ARGS__})

#endif
