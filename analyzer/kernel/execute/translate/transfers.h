/* Loads and stores. */
#ifndef CLRACE_KERNEL_EXECUTE_TRANSLATE_TRANSFERS_H
#define CLRACE_KERNEL_EXECUTE_TRANSLATE_TRANSFERS_H

#include "kernel/execute/translate/pointers.h"

struct jit_transfer {
    struct jit_pointer pointer;
    unsigned alignment;
    unsigned chosen; /* a bit for each lane of a vector that is touched */
    bool is_volatile, polls;
    bool is_seed; /* a read whose value a compare-and-swap confirms */
};

/* Both move at most RUN_MAX_LANES lanes of one type. A read replaces the chosen of `lanes`. */
void jit_read_lanes(struct jit *jit, struct jit_transfer transfer, struct jit_value lanes);
void jit_write_lanes(struct jit *jit, struct jit_transfer transfer, struct jit_value lanes);
/* Of every lane, each aligned to its size. */
struct jit_transfer jit_plain_transfer(struct jit_pointer pointer);

struct jit_value jit_load_instruction(struct jit *jit, LLVMValueRef load);
void jit_store_instruction(struct jit *jit, LLVMValueRef store);

#endif
