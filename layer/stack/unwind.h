/* Walks the calling thread's stack with cached steps, or through libgcc where those will not do. It
 * needs no descriptor and no malloc. */
#ifndef CLRACE_STACK_UNWIND_H
#define CLRACE_STACK_UNWIND_H

#include "stack/walk.h"

/* In a signal handler, a walk can start at the instruction that faulted, or the one that trapped.
 */
enum walk_start { WALK_FROM_CALLER, WALK_FROM_FAULT, WALK_FROM_TRAP };

void unwind_stack(struct walk *walk);
/* Always through libgcc. */
void unwind_from(struct walk *walk, enum walk_start start);

/* Stays the same for as long as the frame that holds an address lives: the stack pointer and the
 * place of that frame's caller. Both are 0 if no frame holds it. */
struct frame_mark {
    uint64_t sp, address;
};

struct frame_mark unwind_mark_frame(uint64_t address, enum walk_start start);

/* The hash that a walk of this one frame would have; 0 if the frame is left out. */
uint64_t unwind_hash_of_frame(uint64_t return_address);

#endif
