/* The families of built-in functions. Each gives false for a call that is not its own. */
#ifndef CLRACE_KERNEL_LOWER_BUILTINS_H
#define CLRACE_KERNEL_LOWER_BUILTINS_H

#include "kernel/lower/values.h"

/* A call of a function that has no body. */
struct builtin_call {
    LLVMValueRef instruction;
    const char *name;       /* without mangling */
    const char *parameters; /* mangled */
    unsigned count;
};

bool lower_arithmetic_call(struct lowering *to, const struct builtin_call *call,
                           struct lanes *result);
bool lower_atomic_call(struct lowering *to, const struct builtin_call *call, struct lanes *result);
bool lower_copy_call(struct lowering *to, const struct builtin_call *call, struct lanes *result);
bool lower_image_call(struct lowering *to, const struct builtin_call *call, struct lanes *result);
bool lower_transfer_call(struct lowering *to, const struct builtin_call *call,
                         struct lanes *result);
void lower_unknown_accesses(struct lowering *to, const struct builtin_call *call);

#endif
