/* What the kernel's pointers are derived from. */
#ifndef CLRACE_KERNEL_EXECUTE_TRANSLATE_POINTERS_H
#define CLRACE_KERNEL_EXECUTE_TRANSLATE_POINTERS_H

#include "kernel/execute/translate/translation.h"

struct jit_pointer {
    LLVMValueRef source; /* in the kernel */
    struct jit_lane lane;
};

struct jit_pointer jit_pointer_operand(struct jit *jit, LLVMValueRef user, unsigned index);
struct jit_pointer jit_advance(struct jit *jit, struct jit_pointer pointer, struct jit_lane count,
                               uint64_t size);
/* A site that uses the pointer, entered in the usage of all that it may lead to. */
struct run_site *jit_access_site(struct jit *jit, LLVMValueRef pointer, enum execute_action action,
                                 uint32_t size, unsigned alignment);
/* Checks the indexes into members and rows that lead to an operand of the present instruction. */
void jit_check_indexes(struct jit *jit, unsigned position, enum execute_action action);
void jit_note_atomic(struct jit *jit, LLVMValueRef pointer, const struct run_site *site);
/* The present instruction reads what another item may be about to change. Gives whether it does so
 * in a loop, and in global memory. */
bool jit_note_polling(struct jit *jit, LLVMValueRef pointer);
/* Whether a compare-and-swap is made on what looks like the same address. */
bool jit_is_swapped(const struct jit *jit, LLVMValueRef pointer);

#endif
