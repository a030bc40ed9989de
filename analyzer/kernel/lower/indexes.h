/* Indexes that can leave their array and yet stay in the object: those into a member of a
 * structure, and into a row. Both tiers check the same ones. */
#ifndef CLRACE_KERNEL_LOWER_INDEXES_H
#define CLRACE_KERNEL_LOWER_INDEXES_H

#include <llvm-c/Core.h>
#include <stdbool.h>

struct inner_indexes {
    struct inner_index {
        LLVMValueRef value;
        unsigned length;
    } items[8];
    unsigned count;
};

/* Keeps later passes from folding away the step to a structure's first member. */
void indexes_protect(LLVMValueRef function);
/* Those on the way to the address that is operand `position` of an access. */
struct inner_indexes indexes_within(LLVMValueRef access, unsigned position);
/* Whether llvm-spirv made the function's module. */
bool is_from_spirv(LLVMValueRef function);

#endif
