/* What memory.c emits for atomics.c and transfers.c. */
#ifndef CLRACE_KERNEL_LOWER_MEMORY_H
#define CLRACE_KERNEL_LOWER_MEMORY_H

#include "kernel/lower/lanes.h"
#include "kernel/lower/values.h"

struct pointer {
    uint32_t address;
    uint8_t space;
    uint8_t scope; /* for an atomic access */
    uint32_t flags;
};

struct pointer pointer_operand(struct lowering *to, LLVMValueRef user, unsigned index);
uint32_t emit_size(struct lowering *to, uint64_t size);
struct ir_op access_op(struct pointer pointer, unsigned uses, unsigned flags);
/* `chosen` has a bit for each lane that counts as touched. */
struct lanes emit_read(struct lowering *to, struct pointer from, LLVMTypeRef type, unsigned chosen,
                       enum ir_atomic atomic);
void emit_write(struct lowering *to, struct pointer into, LLVMTypeRef type, unsigned chosen,
                const struct lanes *data);
void emit_atomic_store(struct lowering *to, struct pointer into, uint64_t size, uint32_t value);

/* Goes before the access through operand `position` of `user`. */
void emit_inner_indexes(struct lowering *to, LLVMValueRef user, unsigned position, unsigned uses);

#endif
