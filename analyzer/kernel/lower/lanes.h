/* Which lanes of a vector in memory the source means to touch. Work-items may share a vector, as
 * they do a structure, so long as each keeps to its own lanes. */
#ifndef CLRACE_KERNEL_LOWER_LANES_H
#define CLRACE_KERNEL_LOWER_LANES_H

#include <llvm-c/Core.h>

enum { EVERY_LANE = 0xffff };

/* Each gives a bit for each lane. */
unsigned lanes_assigned_by(LLVMValueRef store);
unsigned lanes_used_of(LLVMValueRef value);

#endif
