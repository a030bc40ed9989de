/* A call of a built-in function. Each family of them has a file, which gives a value without lanes
 * for a call that is none of its own. */
#ifndef CLRACE_KERNEL_EXECUTE_CALLS_CALL_H
#define CLRACE_KERNEL_EXECUTE_CALLS_CALL_H

#include "kernel/execute/translate/pointers.h"

struct jit_builtin {
    LLVMValueRef instruction;
    const char *name;
    const char *mangling; /* of the parameters; empty if the name is not mangled */
    unsigned count;
    const struct jit_value *arguments;
    bool is_signed;        /* the first parameter, or what it points to */
    unsigned element_size; /* of the same */
};

#define JIT_NOT_MINE ((struct jit_value){0})

struct jit_builtin jit_read_call(struct jit *jit, LLVMValueRef instruction);
/* Moves `*name` past the prefix if it has it. */
bool jit_skip(const char **name, const char *prefix);
/* Reads "_rtz" and the like, or gives `otherwise`. */
unsigned jit_rounding(const char *name, unsigned otherwise);

/* A scalar stands for all lanes. */
struct jit_lane jit_argument(const struct jit_builtin *call, unsigned index, unsigned lane);
/* A scalar that steers the call, as a word. */
LLVMValueRef jit_control(struct jit *jit, const struct jit_builtin *call, unsigned index);
struct run_number jit_argument_number(struct jit *jit, const struct jit_builtin *call,
                                      unsigned index);
LLVMTypeRef jit_result_lane_type(struct jit *jit, const struct jit_builtin *call);
/* Zeros, to be filled in. */
struct jit_value jit_result(struct jit *jit, const struct jit_builtin *call);

/* What a function that works lane by lane is given. */
struct jit_operands {
    const struct jit_builtin *call;
    struct run_number number; /* of the first */
    LLVMTypeRef result;
    LLVMValueRef a, b, c, d;
};

struct jit_lanewise {
    const char *name;
    unsigned count;
    LLVMValueRef (*emit)(struct jit *jit, const struct jit_operands *x);
};

struct jit_value jit_map(struct jit *jit, const struct jit_builtin *call,
                         struct jit_lanewise function);
struct jit_value jit_map_by_name(struct jit *jit, const struct jit_builtin *call,
                                 const struct jit_lanewise *table, size_t count);

struct jit_value jit_query_call(struct jit *jit, const struct jit_builtin *call);
struct jit_value jit_integer_call(struct jit *jit, const struct jit_builtin *call);
struct jit_value jit_real_call(struct jit *jit, const struct jit_builtin *call);
struct jit_value jit_vector_call(struct jit *jit, const struct jit_builtin *call);
struct jit_value jit_memory_call(struct jit *jit, const struct jit_builtin *call);
struct jit_value jit_atomic_call(struct jit *jit, const struct jit_builtin *call);
struct jit_value jit_group_call(struct jit *jit, const struct jit_builtin *call);
struct jit_value jit_copy_call(struct jit *jit, const struct jit_builtin *call);
struct jit_value jit_ballot_call(struct jit *jit, const struct jit_builtin *call);
struct jit_value jit_dot_call(struct jit *jit, const struct jit_builtin *call);
struct jit_value jit_image_call(struct jit *jit, const struct jit_builtin *call);

/* queries.c: words that other families need. */
LLVMValueRef jit_sub_group_size(struct jit *jit);
/* The last of a group may be smaller. */
LLVMValueRef jit_own_sub_group_size(struct jit *jit);
LLVMValueRef jit_sub_group_local_id(struct jit *jit);
LLVMValueRef jit_local_size(struct jit *jit, unsigned axis);

#endif
