/* Reduces the call frame information of one x86-64 return address to a step that fits a word. */
#ifndef CLRACE_STACK_CFI_H
#define CLRACE_STACK_CFI_H

#include <stdint.h>

/* Where the canonical frame address, which is the caller's stack pointer, comes from. */
enum step_kind {
    STEP_HARD, /* leave the whole stack to libgcc */
    STEP_LAST, /* the outermost frame, or code without unwind tables */
    STEP_FROM_SP,
    STEP_FROM_BP,
    STEP_REALIGNED /* it is stored at an offset from rbp, which points at the caller's rbp */
};

struct step {
    int32_t offset;
    unsigned kind : 3;
    unsigned saved_bp : 6; /* in words below that address; 0 if rbp is unchanged */
    /* Not from the unwind tables. */
    unsigned is_hidden : 1;
    unsigned module : 22;
};

struct step cfi_step(uint64_t return_address);

#endif
