/* The state of one translation. It reads a kernel and writes a new function for the host, in which
 * every value is taken apart into scalar lanes, a pointer is a 64-bit number, a half is its bits,
 * and nothing is undefined. */
#ifndef CLRACE_KERNEL_EXECUTE_TRANSLATE_TRANSLATION_H
#define CLRACE_KERNEL_EXECUTE_TRANSLATE_TRANSLATION_H

#include "base/arena.h"
#include "base/table.h"
#include "kernel/execute/state/state.h"

#include <llvm-c/Core.h>
#include <llvm-c/Target.h>
#include <setjmp.h>

struct jit_lane {
    LLVMValueRef bits;
    LLVMValueRef taint; /* NULL if it is always 0 */
};

struct jit_value {
    unsigned count;
    struct jit_lane *lanes;
};

/* What is known about one of the kernel's values, blocks or files. */
struct jit_entry {
    UT_hash_handle hh;
    uint64_t key;
    struct jit_value value;
    bool may_be_tainted;
    bool has_root;
    uint32_t root;
    uint32_t visit;
    const char *file;  /* a copy, of a file's name */
    uint32_t position; /* of a block or an access, from 1; 0 if it cannot be reached */
    /* Of a block. */
    bool is_loop_header, is_in_loop;
    LLVMBasicBlockRef first, last;
};

struct jit {
    struct run_program *program;
    struct arena *keep;   /* for what the program points to */
    struct arena scratch; /* for the rest */
    LLVMValueRef kernel;
    LLVMTargetDataRef layout;
    bool is_spirv;
    struct jit_entry *entries;
    ARRAY(LLVMBasicBlockRef) blocks;      /* each before all that it dominates */
    ARRAY(LLVMValueRef) swapped_pointers; /* of the compare-and-swaps */
    ARRAY(LLVMValueRef) inexact_values;
    uint32_t visits;
    LLVMValueRef instruction;  /* that is being translated */
    struct kernel_place place; /* of the last one that had any */
    const char *function_name; /* the built-in that it calls, or NULL */

    LLVMModuleRef module;
    LLVMBuilderRef builder;
    LLVMValueRef function, item;
    LLVMBasicBlockRef suspect; /* gives up the quick pass */
    uint64_t lane_count;

    jmp_buf failure;
    const char *reason;
};

__attribute__((format(printf, 2, 3))) _Noreturn void jit_fail(struct jit *jit, const char *format,
                                                              ...);
/* Of a value or a block. */
struct jit_entry *jit_entry(struct jit *jit, const void *key);
struct jit_value jit_new_value(struct jit *jit, unsigned count);
struct jit_value jit_scalar(struct jit *jit, struct jit_lane lane);
const char *jit_name(LLVMValueRef value);
/* A site at the present instruction. */
struct run_site *jit_site(struct jit *jit, enum execute_action action);

#endif
